package provider

import (
	"fmt"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

// importer reads an import ID into the attributes that read needs to find the object.
type importer func(id string) (attributes, error)

// dotted is the importer for IDs such as database.name, whose parts are the given attributes. An ID of one part is
// taken whole, dots and all.
func dotted(keys ...string) importer {
	return func(id string) (attributes, error) {
		parts := splitID(id)
		if len(keys) == 1 && len(parts) != 1 {
			parts = []string{id}
		}
		if len(parts) != len(keys) {
			return nil, idError(id, strings.Join(keys, "."))
		}
		found := attributes{}
		for i, key := range keys {
			found[key] = parts[i]
		}
		return found, nil
	}
}

func splitID(id string) []string { return postgres.SplitName(strings.TrimSpace(id)) }

func idError(id, form string) error {
	return fmt.Errorf(`the import ID %s does not have the form %s; put a name that holds a dot or a double quote `+
		`in double quotes, and double its own quotes: orchard."barn.east"`, id, form)
}

// dottedID is the ID that joins the given attributes with dots, unquoted.
func dottedID(keys ...string) func(values) string {
	return func(v values) string {
		parts := make([]string, len(keys))
		for i, key := range keys {
			parts[i] = v.text(key)
		}
		return strings.Join(parts, ".")
	}
}
