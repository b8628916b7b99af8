package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/workspace"
)

// The providers.
const (
	ours      = "ours"
	incumbent = "incumbent"
	idle      = "idle"
)

// bench holds what every trial needs.
type bench struct {
	*choices

	terraform toolchain.Terraform
	postgres  toolchain.Postgres
	dir       string
	binaries  map[string]string
	// endStates has the output of each workload's sameEndState.
	endStates map[string]string
}

func newBench(ctx context.Context, terraform toolchain.Terraform, dir string, c *choices) (*bench, error) {
	postgres, err := toolchain.FindPostgres(ctx)
	if err != nil {
		return nil, err
	}
	b := &bench{choices: c, terraform: terraform, postgres: postgres, dir: dir, binaries: map[string]string{}, endStates: map[string]string{}}
	for _, provider := range c.providers {
		switch provider {
		case ours:
			b.binaries[ours], err = toolchain.Provider(ctx)
		case incumbent:
			b.binaries[incumbent], err = toolchain.Incumbent(ctx)
		case idle:
			b.binaries[idle], err = b.buildIdle(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (b *bench) schemaFile() string { return filepath.Join(b.dir, "schema.json") }

// buildIdle builds the provider that does nothing, and saves our schema for it to serve.
func (b *bench) buildIdle(ctx context.Context) (string, error) {
	provider, err := toolchain.Provider(ctx)
	if err != nil {
		return "", err
	}
	schema, err := workspace.Schema(ctx, b.terraform, b.dir, provider)
	if err != nil {
		return "", err
	}
	encoded, err := json.Marshal(schema)
	if err := errors.Join(err, os.WriteFile(b.schemaFile(), encoded, 0o600)); err != nil {
		return "", err
	}
	return toolchain.Build(ctx, "./internal/cmd/idleprovider", "idleprovider")
}
