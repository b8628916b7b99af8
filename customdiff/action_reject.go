package customdiff

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// Require fails the plan for each of the keys that the configuration does not set. While the condition or the value is
// unknown it waits: Terraform runs the rule again at apply.
func (r Rule) Require(keys ...string) schema.CustomizeDiffFunc {
	return r.rejectConfigured(describeCall("Require", keys...), keys, truth.No, "must be set")
}

// Forbid fails the plan for each of the keys that the configuration sets. It waits as [Rule.Require] does.
func (r Rule) Forbid(keys ...string) schema.CustomizeDiffFunc {
	return r.rejectConfigured(describeCall("Forbid", keys...), keys, truth.Yes, "cannot be set")
}

// Message gives [Rule.Require] or [Rule.Forbid] its error message, in place of the one that is made from the conditions.
func (r Rule) Message(text string) Rule {
	r.message = text
	return r
}

// ZeroIsUnset has [Rule.Require] or [Rule.Forbid] take "", 0, false and an empty collection as not set, as the SDK's GetOk does.
// Modules often pass those for an argument that they do not use.
func (r Rule) ZeroIsUnset() Rule {
	r.zeroIsUnset = true
	return r
}

func (r Rule) isSet(written attr.Value) truth.Truth {
	if r.zeroIsUnset {
		return min(written.Configured(), written.Empty().Not())
	}
	return written.Configured()
}

func (r Rule) rejectConfigured(name string, keys []string, wrong truth.Truth, complaint string) schema.CustomizeDiffFunc {
	complaint += r.when.clause()
	return r.then(action{name: name, checksConfig: true, bind: func(s *scope) (effect, error) {
		routes, err := s.resolveAll(keys)
		for _, target := range routes {
			if target.Leaf.Computed && !target.Leaf.Optional {
				err = fmt.Errorf("%q cannot be configured; name an argument", target.Key)
			}
		}
		return func(s *scope, condition truth.Truth) (bool, error) {
			var errs []error
			for _, target := range routes {
				for _, written := range s.each(attr.Config, target) {
					if condition != truth.Yes || r.isSet(written) != wrong {
						continue
					}
					problem := complaint
					if target.InSet { // The path ends at the set.
						problem = target.Steps[len(target.Steps)-1] + " " + complaint
					}
					errs = append(errs, s.errorAt(written.Address, errors.New(cmp.Or(r.message, problem))))
				}
			}
			return len(errs) > 0, joined(errs)
		}, err
	}}).run
}

// Reject fails the plan with a message, on the line of key, or of the resource or block if key is "".
// While the condition is unknown it waits: Terraform runs the rule again at apply.
//
// Terraform also runs rules before a destroy, so one that rejects on [Prior] values alone blocks that too.
func (r Rule) Reject(key, message string) schema.CustomizeDiffFunc {
	return r.RejectWith(key, constant(cmp.Or(message, "not allowed"+r.when.clause())))
}

// RejectWith is [Rule.Reject] with a message that is worked out when the rule fires. An empty one lets the plan pass.
// Keep values out of it: a provider cannot tell which ones the user has marked sensitive.
func (r Rule) RejectWith(key string, message Source[string]) schema.CustomizeDiffFunc {
	return r.then(action{name: describeCall("Reject", key), bind: func(s *scope) (effect, error) {
		if key != "" {
			if _, err := s.resolve(key); err != nil {
				return nil, err
			}
		}
		return withMessage(s, message, func(s *scope, text string) error { return s.errorAt(s.address(key), errors.New(text)) })
	}}).run
}

// withMessage makes an effect that waits for its condition and its message, and does nothing if that is empty.
func withMessage(s *scope, message Source[string], say func(*scope, string) error) (effect, error) {
	get, err := message.bind(s)
	return func(s *scope, condition truth.Truth) (bool, error) {
		if condition != truth.Yes {
			return false, nil
		}
		text, _, err := get(s)
		if text == "" || err != nil {
			return false, err
		}
		return true, say(s, text)
	}, err
}

// address returns the address of a key, or of the scope itself for "".
func (s *scope) address(key string) string {
	if s.block == nil {
		return key
	}
	return s.block[attr.Planned].Address + "." + key
}
