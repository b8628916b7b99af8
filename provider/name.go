package provider

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

// checkNames refuses names that PostgreSQL would cut or refuse. One that it has already cut keeps working, so the
// length is a rule on changes rather than a validator.
func checkNames(attributes map[string]*schema.Schema, keys []string) schema.CustomizeDiffFunc {
	var checks rules
	for _, key := range keys {
		attribute, each := attributes[key], key
		if attribute.Type != schema.TypeString {
			each += ".*"
		} else if attribute.DiffSuppressFunc == nil {
			byMeaning(attribute, func(prior, planned string) bool { return prior == postgres.Truncate(planned) })
		}
		if attribute.Required {
			checks = append(checks, customdiff.When(customdiff.Planned(key).IsEmpty()).Reject(key, "It cannot be empty."))
		}
		checks = append(checks,
			customdiff.Validate(each, rejectNUL),
			customdiff.When(customdiff.Or(customdiff.Creating(), customdiff.Changed(key)),
				customdiff.Value(customdiff.Planned(each), "is too long", func(name string) bool { return len(name) > postgres.MaxNameBytes }),
			).Reject(key, fmt.Sprintf("PostgreSQL cuts a name at %d bytes. Choose a shorter one.", postgres.MaxNameBytes)),
		)
	}
	return whenEdited(checks...)
}

func rejectNUL(name string) error {
	if strings.ContainsRune(name, 0) {
		return errors.New("a name cannot hold the NUL character")
	}
	return nil
}

// notReserved refuses a new name that PostgreSQL keeps for itself. An object that has one can still be imported.
func notReserved(key string, words ...string) schema.CustomizeDiffFunc {
	reserved := func(name string) bool { return strings.HasPrefix(name, "pg_") || slices.Contains(words, name) }
	return customdiff.When(customdiff.Or(customdiff.Creating(), customdiff.Changed(key)), customdiff.Value(customdiff.Planned(key), "is reserved", reserved)).
		Reject(key, "PostgreSQL reserves "+strings.Join(append(words, "names that start with pg_"), ", ")+". Choose another name.")
}
