package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/workspace"
)

type stage struct {
	server    *pgserver.Server
	workspace *workspace.Workspace
}

// step is one thing that the demo shows. It fails if what happens is not what the demo says.
type step func(context.Context, stage) error

func say(heading string) step {
	return func(context.Context, stage) error {
		_, err := fmt.Printf("\n=== %s\n", heading)
		return err
	}
}

func execute(database, script string) step {
	return func(ctx context.Context, s stage) error {
		_, err := s.server.SQL(ctx, database, script)
		return err
	}
}

// query gives replication a few seconds to bring the wanted answer.
func query(database, sql, want string) step {
	return func(ctx context.Context, s stage) error {
		got, err := s.server.SQL(ctx, database, sql)
		for deadline := time.Now().Add(10 * time.Second); err == nil && got != want && time.Now().Before(deadline); {
			time.Sleep(50 * time.Millisecond)
			got, err = s.server.SQL(ctx, database, sql)
		}
		if err != nil {
			return err
		}
		fmt.Printf("\n%s=# %s;\n%s\n", database, sql, got)
		return expect(got, want)
	}
}

// plan prints the plan, less its progress lines and Terraform's advice on applying it.
func plan(want string, args ...string) step {
	return func(ctx context.Context, s stage) error {
		printed, err := s.terraform(ctx, "plan", args)
		if err != nil {
			return err
		}
		shown, _, _ := strings.Cut(printed, "\n──")
		lines := slices.DeleteFunc(strings.Split(shown, "\n"), func(line string) bool { return strings.Contains(line, ": Refreshing state") })
		fmt.Println(strings.TrimSpace(strings.Join(lines, "\n")))
		return expect(printed, want)
	}
}

// failingPlan prints the plan's error.
func failingPlan(want string) step {
	return func(ctx context.Context, s stage) error {
		printed, err := s.terraform(ctx, "plan", nil)
		_, message, found := strings.Cut(printed, "\nError: ")
		if err == nil || !found {
			return errors.Join(errors.New("the demo expected the plan to fail"), err)
		}
		fmt.Println("Error: " + strings.TrimSpace(message))
		return expect(strings.Join(strings.Fields(message), " "), want)
	}
}

// apply prints what the apply completed.
func apply(args ...string) step {
	return func(ctx context.Context, s stage) error {
		printed, err := s.terraform(ctx, "apply", args)
		for line := range strings.Lines(printed) {
			if strings.Contains(line, " complete") {
				fmt.Print(line)
			}
		}
		return err
	}
}

func (s stage) terraform(ctx context.Context, command string, args []string) (string, error) {
	fmt.Printf("\n$ terraform %s\n", strings.Join(slices.Insert(args, 0, command), " "))
	return s.workspace.Run(ctx, slices.Concat([]string{command, "-no-color"}, args)...)
}

func expect(printed, want string) error {
	if !strings.Contains(printed, want) {
		return fmt.Errorf("the demo expected to see %q", want)
	}
	return nil
}
