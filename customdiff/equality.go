package customdiff

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/hashicorp/go-cty/cty"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/sdkdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"

	ctyjson "github.com/hashicorp/go-cty/cty/json"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// An Equality reports whether two spellings mean the same. [strings.EqualFold] is one, for case.
type Equality func(prior, planned string) bool

// SameJSON ignores white space, the order of keys and the spelling of numbers. What is not JSON equals only itself.
func SameJSON(prior, planned string) bool {
	return sameParsed(prior, planned, cty.Value.RawEquals, func(text string) (cty.Value, error) {
		var parsed ctyjson.SimpleJSONValue
		err := json.Unmarshal([]byte(text), &parsed)
		return parsed.Value, err
	})
}

// SameDuration compares Go durations, such as "90s" and "1m30s". What is not one equals only itself.
func SameDuration(prior, planned string) bool {
	return sameParsed(prior, planned, func(a, b time.Duration) bool { return a == b }, time.ParseDuration)
}

// SameTime compares RFC 3339 timestamps as instants. What is not one equals only itself.
func SameTime(prior, planned string) bool {
	return sameParsed(prior, planned, time.Time.Equal, func(text string) (time.Time, error) {
		return time.Parse(time.RFC3339, strings.ToUpper(text))
	})
}

func sameParsed[T any](prior, planned string, equal func(a, b T) bool, parse func(string) (T, error)) bool {
	if prior == planned {
		return true
	}
	a, errA := parse(prior)
	b, errB := parse(planned)
	return errA == nil && errB == nil && equal(a, b)
}

// Suppress makes a DiffSuppressFunc that hides a change of spelling in a string, or in the strings of a list or a map.
// It never hides a value that is being set for the first time, removed, or unknown.
func Suppress(same Equality) schema.SchemaDiffSuppressFunc {
	return func(key, prior, planned string, _ *schema.ResourceData) bool {
		isCount := strings.HasSuffix(key, ".#") || strings.HasSuffix(key, ".%")
		return same != nil && !isCount && prior != "" && planned != "" && planned != sdkdiff.UnknownText && same(prior, planned)
	}
}

// Equivalent is true when the string at key means what it did, and with a wildcard when all of them do.
// It is false on create, and unknown while the new value is. It suits [Rule.Keep]; in a schema, use [Suppress].
func Equivalent(key string, same Equality) Condition {
	return Condition{text: key + " means the same", negation: key + " does not mean the same", binder: func(s *scope) (test, error) {
		if same == nil {
			return nil, errNilFunc
		}
		r, err := s.resolvePaired(key)
		if err != nil {
			return nil, err
		}
		return func(s *scope) (truth.Truth, error) {
			other := s.anyChange(r, func(prior, planned attr.Value) truth.Truth {
				if t := attr.Differs(prior, planned); t != truth.Yes || prior.Text == "" || planned.Text == "" {
					return t
				}
				return truth.Of(!same(prior.Text, planned.Text))
			})
			return min(s.isNew().Not(), other.Not()), nil
		}, attr.CheckType[string](key, r.Leaf)
	}}
}
