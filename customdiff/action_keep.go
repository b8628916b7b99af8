package customdiff

import (
	"cmp"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// Keep plans the prior value for the keys: it drops a change of spelling (see [Equivalent]), or a "(known after apply)"
// from the SDK or an earlier rule. It does nothing on create, or for an element that is added or removed, apart from a
// removed element of a map that a key names, such as "tags.owner". While the
// condition is unknown, so is a value that changes, because the apply may keep either version.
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
		return func(s *scope, condition truth.Truth) (acted bool, _ error) {
			if s.isNew() == truth.Yes {
				return false, nil
			}
			for _, target := range routes {
				for _, p := range s.changes(target) {
					prior, planned := p[attr.Prior], p[attr.Planned]
					if planned.Presence == attr.Unknown && planned.IsProjection() {
						continue // It is a whole collection, of which the key names only a part.
					}
					switch {
					case prior.Presence == attr.Known && planned.Presence == attr.Absent && !target.Many:
						acted = s.KeepElement(prior, planned, condition == truth.Yes) || acted
					case prior.Presence == attr.Absent || planned.Presence == attr.Absent:
					case condition == truth.Yes && s.isNew() == truth.No:
						if s.MayKeep(prior, planned) {
							s.SetPrior(planned.Address, prior.Address)
							acted = true
						}
					case planned.IsKnown() && attr.Differs(prior, planned) != truth.No:
						s.Blur(planned)
						acted = true
					}
				}
			}
			return acted, nil
		}, err
	}}).run
}
