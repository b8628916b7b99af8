// Command docs generates the provider's reference with tfplugindocs, or checks that it is current.
//
// Left to itself tfplugindocs would download Terraform and delete docs/guides, so it is given the
// schema and renders into a temporary folder.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/workspace"
)

func main() {
	generator := flag.String("generator", "tfplugindocs", "the tfplugindocs `program`")
	check := flag.Bool("check", false, "fail if docs/ is stale, and change nothing")
	flag.Parse()
	workspace.Main(func(ctx context.Context, terraform toolchain.Terraform, dir string) error {
		want, err := generate(ctx, terraform, *generator, dir)
		if err != nil {
			return err
		}
		have, err := readReference("docs")
		if err != nil {
			return err
		}
		if !*check {
			return replace(have, want)
		}
		if diff := cmp.Diff(have, want); diff != "" {
			return fmt.Errorf("%s\nthe reference in docs/ is stale: run make docs", diff)
		}
		return nil
	})
}

// pages holds Markdown by its path below docs/.
type pages map[string]string

func generate(ctx context.Context, terraform toolchain.Terraform, generator, dir string) (pages, error) {
	if !terraform.AtLeast("1.11") {
		return nil, fmt.Errorf("%s does not report write-only attributes: use 1.11 or later, or set TEST_TERRAFORM=terraform", terraform)
	}
	provider, err := toolchain.Provider(ctx)
	if err != nil {
		return nil, err
	}
	schema, err := workspace.Schema(ctx, terraform, dir, provider)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(tfjson.ProviderSchemas{FormatVersion: "1.0", Schemas: map[string]*tfjson.ProviderSchema{"postgresql": schema}})
	if err != nil {
		return nil, err
	}
	schemaFile := filepath.Join(dir, "schema.json")
	if err := os.WriteFile(schemaFile, encoded, 0o600); err != nil {
		return nil, err
	}
	root, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	rendered, err := filepath.Rel(root, filepath.Join(dir, "docs")) // It accepts only a relative path.
	if err != nil {
		return nil, err
	}
	out, err := exec.CommandContext(ctx, generator, "generate", "--provider-name=postgresql", "--rendered-provider-name=PostgreSQL",
		"--providers-schema="+schemaFile, "--rendered-website-dir="+rendered).CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", generator, err, out)
	}
	return readReference(filepath.Join(dir, "docs"))
}

func readReference(dir string) (pages, error) {
	found := pages{}
	for _, pattern := range []string{"index.md", "resources/*", "data-sources/*"} {
		paths, err := filepath.Glob(filepath.Join(dir, pattern))
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			found[path[len(dir)+1:]] = string(content)
		}
	}
	return found, nil
}

func replace(old, current pages) error {
	var errs []error
	for name := range old {
		errs = append(errs, os.Remove(filepath.Join("docs", name)))
	}
	for name, content := range current {
		path := filepath.Join("docs", name)
		errs = append(errs, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
	}
	return errors.Join(errs...)
}
