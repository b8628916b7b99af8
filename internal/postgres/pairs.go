package postgres

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Pairs are named values: a foreign server's options, say, or a function's settings.
type Pairs map[string]string

// UnmarshalJSON reads the catalogs' form, a list of name=value.
func (p *Pairs) UnmarshalJSON(data []byte) error {
	var entries []string
	err := json.Unmarshal(data, &entries)
	*p = Pairs{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		(*p)[name] = value
	}
	return err
}

func (p Pairs) names() []string { return slices.Sorted(maps.Keys(p)) }

// Setting returns a parameter's value, whatever the case of its name.
func (p Pairs) Setting(name string) (value string, ok bool) {
	for stored, value := range p {
		if strings.EqualFold(stored, name) {
			return value, true
		}
	}
	return "", false
}
