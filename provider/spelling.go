package provider

import (
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

// A read keeps the user's spelling in the state while the server agrees with that spelling.

// keepSpelling returns written, the user's text, if same reports that it means the same as stored, the server's text.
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

// keepPairSpellings is keepSpelling for parameters, whose names are case-insensitive.
func keepPairSpellings(written, stored postgres.Pairs, same func(name, a, b string) (bool, error)) (map[string]string, error) {
	kept := map[string]string{}
	for name, value := range stored {
		for spelling := range written {
			name = keepCase(spelling, name)
		}
		if text, ok := written[name]; ok && text != value {
			if agrees, err := same(name, text, value); err != nil {
				return nil, err
			} else if agrees {
				value = text
			}
		}
		kept[name] = value
	}
	return kept, nil
}
