package provider

import (
	"context"
	"strings"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
)

// expiry is a role's valid_until as the server takes it.
func expiry(text string) string {
	text = strings.TrimSpace(text)
	if text == "" || strings.EqualFold(text, "NULL") || strings.EqualFold(text, postgres.NeverExpires) {
		return postgres.NeverExpires
	}
	return text
}

// sameExpiry compares the common spellings without the server. A planned time with no zone is in the prior one's,
// which the server printed.
func sameExpiry(prior, planned string) bool {
	prior, planned = expiry(prior), expiry(planned)
	if prior == planned {
		return true
	}
	before, ok := parseTime(prior, nil)
	if !ok {
		return false
	}
	after, ok := parseTime(planned, before.Location())
	return ok && before.Equal(after)
}

func parseTime(text string, zone *time.Location) (time.Time, bool) {
	text = strings.Replace(strings.ToUpper(text), " UTC", "Z", 1)
	text = strings.Replace(text, "T", " ", 1)
	for _, offset := range []string{"Z07:00", "Z07", "Z0700"} {
		if parsed, err := time.ParseInLocation(time.DateTime+offset, text, time.UTC); err == nil {
			return parsed, true
		}
	}
	for _, layout := range []string{time.DateTime, time.DateOnly} {
		if zone != nil {
			if parsed, err := time.ParseInLocation(layout, text, zone); err == nil {
				return parsed, true
			}
		}
	}
	return time.Time{}, false
}

// keepExpirySpelling returns the user's spelling while the server reads it as the stored time, and else the server's.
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
