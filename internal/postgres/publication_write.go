package postgres

import (
	"context"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// PublicationChange is what a publication should be. An empty owner and nil lists are left as they are.
type PublicationChange struct {
	Database, Name, Owner string
	AllTables, ViaRoot    bool
	Publish               []string
	Tables                *[]WantedTable
	Schemas               *[]string
}

// WantedTable is a table to publish, as the user spelt it.
type WantedTable struct {
	Spelling string
	Columns  []string
	Where    string
	// KeepFilter leaves the columns and the filter of a table that is already published.
	KeepFilter bool
}

// CreatePublication makes a publication.
func CreatePublication(want PublicationChange) executor.Write { return changePublication("", want) }

// UpdatePublication brings the publication called name to want. Subscribers see the whole change at one point in the
// stream, so no table is unpublished or unfiltered in between.
func UpdatePublication(name string, want PublicationChange) executor.Write {
	return changePublication(name, want)
}

func changePublication(name string, want PublicationChange) executor.Write {
	var spellings []string
	if want.Tables != nil {
		for _, w := range *want.Tables {
			spellings = append(spellings, w.Spelling)
		}
	}
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		server, err := r.Begin(ctx, want.Database)
		if err != nil {
			return statement.Plan{}, err
		}
		awaitTables := startTables(ctx, r, want.Database, spellings)
		var have *Publication
		if name != "" {
			found, err := ReadPublication(ctx, r, want.Database, name)
			if have = &found; err != nil {
				return statement.Plan{}, err
			}
		}
		candidates, err := awaitTables()
		if err != nil {
			return statement.Plan{}, err
		}
		return planPublication(have, want, candidates, server)
	}
}

// DropPublication removes a publication.
func DropPublication(database, name string, cascade bool) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		server, err := r.Begin(ctx, database)
		if err != nil {
			return statement.Plan{}, err
		}
		have, err := publications(server, false).find(ctx, r, database, publicationObject(database, name))()
		return planPublicationDrop(have, cascade), err
	}
}
