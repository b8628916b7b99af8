package workspace

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
)

// Main is the main function of a command that drives Terraform. It calls run with a temporary
// folder, which is removed afterwards, and a context that Ctrl-C ends.
func Main(run func(ctx context.Context, terraform toolchain.Terraform, dir string) error) {
	log.SetFlags(0)
	if err := inTemporaryDir(run); err != nil {
		log.Fatal(err)
	}
}

func inTemporaryDir(run func(context.Context, toolchain.Terraform, string) error) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	terraform, err := toolchain.FindTerraform(ctx)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "terraform-provider-postgresql-")
	if err != nil {
		return err
	}
	if err = run(ctx, terraform, dir); ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return errors.Join(err, os.RemoveAll(dir))
}
