package customdiff

import (
	"cmp"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Keep plans the prior value for the keys: it drops a change of spelling (see [Equivalent]), or a "(known after apply)"
// from the SDK or an earlier rule. It does nothing on create, for a block that is added or removed, or while the
// condition is unknown.
//
// It also undoes the schema's ForceNew. Later rules of this package, and Update, see the kept value. The SDK's
// ResourceDiff does not: its Get and HasChange still read the configuration.
//
// Never use it to hide that a list has been reordered. Terraform marks sensitive values by position, and would show one.
func (r Rule) Keep(keys ...string) schema.CustomizeDiffFunc {
	return r.then(action{name: describeCall("Keep", keys...), bind: func(s *scope) (effect, error) {
		routes, err := s.resolveAll(keys)
		for _, target := range routes {
			err = cmp.Or(err, checkOutsideSets(target))
		}
		return func(s *scope, condition truth) (acted bool, _ error) {
			if condition != yes || s.isNew() != no {
				return false, nil
			}
			for _, target := range routes {
				for _, p := range s.changes(target) {
					prior, planned := p[priorSide], p[plannedSide]
					if target.many && planned.presence == unknown {
						continue // It may be a whole collection, of which the key names only a part.
					}
					if prior.presence != absent && planned.presence != absent && s.mayKeep(prior, planned) {
						s.setPrior(planned.address, prior.address)
						acted = true
					}
				}
			}
			return acted, nil
		}, err
	}}).run
}

// mayKeep reports whether the diff has something to drop. A block that has moved always does.
func (s *scope) mayKeep(prior, planned value) bool {
	changed := func(address string) bool { return s.diff.Attributes[address] != nil }
	return prior.address != planned.address || s.updated[planned.address] ||
		changed(planned.address) || slices.ContainsFunc(s.under(planned.address), changed)
}
