package resource

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
)

// checkNames refuses names that PostgreSQL would cut or refuse. A name that PostgreSQL has already cut keeps working, so the
// length is a rule on changes rather than a validator.
func checkNames(attributes map[string]*schema.Schema, keys []string) schema.CustomizeDiffFunc {
	var checks Rules
	for _, key := range keys {
		declared, each := attributes[key], key
		if declared.Type != schema.TypeString {
			each += ".*"
		} else if declared.DiffSuppressFunc == nil {
			attribute.ByMeaning(declared, func(prior, planned string) bool { return prior == sqltext.Truncate(planned) })
		}
		if declared.Required {
			checks = append(checks, customdiff.When(customdiff.Planned(key).IsEmpty()).Reject(key, "It cannot be empty."))
		}
		checks = append(checks,
			customdiff.Validate(each, rejectNUL),
			customdiff.When(customdiff.Or(customdiff.Creating(), customdiff.Changed(key)),
				customdiff.Value(customdiff.Planned(each), "is too long", func(name string) bool { return len(name) > sqltext.MaxNameBytes }),
			).Reject(key, fmt.Sprintf("PostgreSQL cuts a name at %d bytes. Choose a shorter one.", sqltext.MaxNameBytes)),
		)
	}
	return WhenEdited(checks...)
}

func rejectNUL(name string) error {
	if strings.ContainsRune(name, 0) {
		return errors.New("a name cannot hold the NUL character")
	}
	return nil
}

// NotReserved refuses a new name that PostgreSQL keeps for itself. An object that has such a name can still be imported.
func NotReserved(key string, words ...string) schema.CustomizeDiffFunc {
	reserved := func(name string) bool { return strings.HasPrefix(name, "pg_") || slices.Contains(words, name) }
	return customdiff.When(customdiff.Or(customdiff.Creating(), customdiff.Changed(key)), customdiff.Value(customdiff.Planned(key), "is reserved", reserved)).
		Reject(key, "PostgreSQL reserves "+strings.Join(append(words, "names that start with pg_"), ", ")+". Choose another name.")
}
