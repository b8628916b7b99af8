package provider

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

func roleSpellings() resource.Rules {
	sameTime := func(ctx context.Context, c resource.Comparison) (bool, error) {
		prior, planned := expiry(c.Prior.Text("valid_until")), expiry(c.Planned.Text("valid_until"))
		_, zonedPrior := parseTime(prior)
		if _, zoned := parseTime(planned); zoned && zonedPrior || prior == postgres.NeverExpires || planned == postgres.NeverExpires {
			return false, nil
		}
		before, errBefore := postgres.SpellTime(ctx, c.Reader, prior)
		after, errAfter := postgres.SpellTime(ctx, c.Reader, planned)
		if err := cmp.Or(errBefore, errAfter); !pgerror.IsUsersMistake(err) {
			return before == after, err
		}
		return false, nil
	}
	samePath := func(_ context.Context, c resource.Comparison) (bool, error) {
		return slices.Equal(meantSearchPath(c.Prior.Texts("search_path")), meantSearchPath(c.Planned.Texts("search_path"))), nil
	}
	return resource.Rules{
		customdiff.When(resource.Respelled(sameTime, "valid_until")).Keep("valid_until"),
		customdiff.When(resource.Respelled(samePath, "search_path")).Keep("search_path"),
	}
}

// meantSearchPath reads each element as the server reads the setting, so an element may have quotes or be several names.
func meantSearchPath(written []string) []string {
	var names []string
	for _, element := range written {
		if meant := sqltext.SplitNameList(element); len(meant) > 0 {
			names = append(names, meant...)
		} else {
			names = append(names, "")
		}
	}
	return names
}

func spellSearchPath(names []string) []string {
	return attribute.Each(names, func(name string) string {
		if slices.Equal(meantSearchPath([]string{name}), []string{name}) {
			return name
		}
		return sqltext.Identifier(name)
	})
}

// expiry is a role's valid_until as the server takes it.
func expiry(text string) string {
	text = strings.TrimSpace(text)
	if text == "" || strings.EqualFold(text, "NULL") || strings.EqualFold(text, postgres.NeverExpires) {
		return postgres.NeverExpires
	}
	return text
}

// sameExpiry compares timestamps in the common formats that include a time zone. Only the server knows the zone of any other timestamp.
func sameExpiry(prior, planned string) bool {
	prior, planned = expiry(prior), expiry(planned)
	before, okBefore := parseTime(prior)
	after, okAfter := parseTime(planned)
	return prior == planned || okBefore && okAfter && before.Equal(after)
}

func parseTime(text string) (time.Time, bool) {
	text = strings.Replace(strings.ToUpper(text), " UTC", "Z", 1)
	text = strings.Replace(text, "T", " ", 1)
	for _, offset := range []string{"Z07:00", "Z07", "Z0700"} {
		if parsed, err := time.ParseInLocation(time.DateTime+offset, text, time.UTC); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}

// keepExpirySpelling returns the user's spelling if the server reads that spelling as the stored time, and else the server's spelling.
func keepExpirySpelling(ctx context.Context, r *executor.Reader, written, stored string) (string, error) {
	if sameExpiry(written, stored) {
		return written, nil
	}
	if expiry(written) == postgres.NeverExpires || stored == postgres.NeverExpires {
		return stored, nil
	}
	spelled, err := postgres.SpellTime(ctx, r, written)
	if spelled == stored {
		return written, nil
	}
	return stored, err
}
