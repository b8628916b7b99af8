package provider

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

// Read keeps the user's spelling in the state while the server agrees with it. What follows covers the two cases that
// leaves: a state that has the server's spelling, as after an import, and a configuration that is respelt.

// byMeaning makes a plan pass over a change between two spellings that same holds equal.
func byMeaning(attribute *schema.Schema, same customdiff.Equality) *schema.Schema {
	attribute.DiffSuppressFunc = customdiff.Suppress(same)
	return attribute
}

// unmanagedIfOmitted keeps whatever the server has while the configuration leaves an argument out. Unlike Computed, it
// leaves the argument null on create, and lets an empty value clear it.
func unmanagedIfOmitted(key string, attribute *schema.Schema) *schema.Schema {
	attribute.DiffSuppressFunc = func(_, _, _ string, d *schema.ResourceData) bool {
		return rawAttribute(d.GetRawConfig(), key).IsNull()
	}
	return attribute
}

// live gives the configured client to a DiffSuppressFunc, which the SDK calls without one.
type live func() *postgres.Client

// comparison is one attribute's change, put to the server.
type comparison struct {
	client         *postgres.Client
	prior, planned values
	// position is that of the block in question, in a list of blocks.
	position int
}

const comparisonTimeout = time.Minute

// decides is byMeaning for what only the server can compare. It asks about a whole attribute, or about each block of a list.
func (server live) decides(attribute *schema.Schema, same func(context.Context, comparison) (bool, error)) *schema.Schema {
	_, isBlocks := attribute.Elem.(*schema.Resource)
	attribute.DiffSuppressFunc = func(key, _, _ string, d *schema.ResourceData) bool {
		path, config := strings.Split(key, "."), d.GetRawConfig()
		c := comparison{client: server(), prior: rawValues(d.GetRawState()), planned: rawValues(config)}
		if d.Id() == "" || c.client == nil || !rawAttribute(config, path[0]).IsWhollyKnown() {
			return false
		}
		if isBlocks {
			var err error
			c.position, err = strconv.Atoi(path[1])
			if err != nil || c.position >= min(len(c.prior.elements(path[0])), len(c.planned.elements(path[0]))) {
				return false
			}
		}
		ctx, cancel := context.WithTimeout(context.Background(), comparisonTimeout)
		defer cancel()
		if agrees, err := same(ctx, c); err == nil {
			return agrees
		}
		// The plan is made again during the apply, when the database or schema may already have its new name.
		c.prior = relocated(c.prior, c.planned)
		agrees, err := same(ctx, c)
		return agrees && err == nil
	}
	return attribute
}

func relocated(prior, planned values) values {
	return values{func(key string) any {
		if (key == "database" || key == "schema") && planned.text(key) != "" {
			return planned.text(key)
		}
		return prior.get(key)
	}}
}

// keepSpelling returns what the user wrote while same says that it means what the server has.
func keepSpelling(written, stored string, same func(a, b string) (bool, error)) (string, error) {
	if written == "" || written == stored {
		return stored, nil
	}
	agrees, err := same(written, stored)
	if agrees {
		return written, nil
	}
	return stored, err
}

// keepCase is keepSpelling for a keyword.
func keepCase(written, stored string) string {
	if strings.EqualFold(written, stored) {
		return written
	}
	return stored
}
