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

// optionsClause is what takes an object's options from have to want, or nothing.
func optionsClause(have, want Pairs) string {
	var changes []string
	for _, name := range have.names() {
		if _, kept := want[name]; !kept {
			changes = append(changes, "DROP "+identifier(name))
		}
	}
	for _, name := range want.names() {
		if value, had := have[name]; !had {
			changes = append(changes, identifier(name)+" "+literal(want[name]))
		} else if value != want[name] {
			changes = append(changes, "SET "+identifier(name)+" "+literal(want[name]))
		}
	}
	if len(changes) == 0 {
		return ""
	}
	return " OPTIONS (" + strings.Join(changes, ", ") + ")"
}
