package toolchain

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hc-install/product"
	"github.com/hashicorp/hc-install/releases"
)

// Terraform is an installed terraform or tofu program.
type Terraform struct {
	Path    string
	Name    string // "Terraform" or "OpenTofu"
	Version *version.Version
}

// String returns the program's name and version.
func (t Terraform) String() string { return t.Name + " " + t.Version.String() }

// AtLeast reports whether the program's version is minimum, such as "1.11", or later.
func (t Terraform) AtLeast(minimum string) bool {
	return t.Version.Core().GreaterThanOrEqual(version.Must(version.NewVersion(minimum)))
}

// FindTerraform returns the first of: the program at TF_ACC_TERRAFORM_PATH; the conda-forge package
// that TEST_TERRAFORM names, such as "terraform=1.5" or "opentofu"; terraform or tofu on PATH;
// a Terraform that it installs.
func FindTerraform(ctx context.Context) (Terraform, error) {
	path, err := terraformPath(ctx)
	if err != nil {
		return Terraform{}, fmt.Errorf("no Terraform (install terraform or tofu, or set TF_ACC_TERRAFORM_PATH): %w", err)
	}
	return terraformAt(ctx, path)
}

// CondaTerraform returns a conda-forge package's program, such as that of "terraform=1.15" or "opentofu".
func CondaTerraform(ctx context.Context, spec string) (Terraform, error) {
	path, err := condaTerraform(ctx, spec)
	if err != nil {
		return Terraform{}, err
	}
	return terraformAt(ctx, path)
}

func terraformAt(ctx context.Context, path string) (Terraform, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return Terraform{}, err
	}
	cmd := exec.CommandContext(ctx, path, "version")
	cmd.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1", "TF_CLI_CONFIG_FILE="+os.DevNull, "TF_CLI_ARGS=", "TF_LOG=")
	banner, err := output(cmd)
	if err != nil {
		return Terraform{}, err
	}
	match := regexp.MustCompile(`(Terraform|OpenTofu) v(\S+)`).FindStringSubmatch(banner)
	if match == nil {
		return Terraform{}, fmt.Errorf("%s is neither Terraform nor OpenTofu: its version is %q", path, banner)
	}
	found, err := version.NewVersion(match[2])
	return Terraform{Path: path, Name: match[1], Version: found}, err
}

func terraformPath(ctx context.Context) (string, error) {
	if path := os.Getenv("TF_ACC_TERRAFORM_PATH"); path != "" {
		return exec.LookPath(path)
	}
	if spec := os.Getenv("TEST_TERRAFORM"); spec != "" {
		return condaTerraform(ctx, spec)
	}
	if path := firstOnPath("terraform", "tofu"); path != "" {
		return path, nil
	}
	if path, err := condaTerraform(ctx, "terraform"); !errors.Is(err, ErrNoConda) {
		return path, err
	}
	dir, err := Cached(ctx, "terraform-release", func(dir string) error {
		log.Printf("installing the latest Terraform release into %s", dir)
		if err := os.Mkdir(dir, 0o755); err != nil {
			return err
		}
		_, err := (&releases.LatestVersion{Product: product.Terraform, InstallDir: dir}).Install(ctx)
		return err
	})
	return filepath.Join(dir, "terraform"), err
}

func condaTerraform(ctx context.Context, spec string) (string, error) {
	program := "terraform"
	if strings.HasPrefix(spec, "opentofu") {
		program = "tofu"
	}
	prefix, err := fromConda(ctx, spec)
	return filepath.Join(prefix, "bin", program), err
}
