package customdiff

import (
	"maps"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
)

// renamedReferences has, by address in the prior state, each reference whose parent this apply has renamed.
type renamedReferences map[string]renamedReference

type renamedReference struct {
	attr.Route
	from, to string
}

// appliedRenames finds the prior references that are out of date. Each is looked up once, by its prior name, so that a
// parent that has since taken that name, or given up the new one, is not mistaken for the renamed parent.
func (p *plan) appliedRenames() (renamedReferences, error) {
	c := p.call
	// The condition of a relationship may itself use Current, and then gets the prior value.
	if c == nil || c.resource.relationships == nil || p.listing != nil || p.Creating() || !c.ledger.HasAppliedRenames() {
		return nil, nil
	}
	if c.renamed != nil {
		return c.renamed, nil
	}
	var links []link
	if err := c.resource.relationships.apply(&plan{ctx: p.ctx, d: p.d, meta: p.meta, listing: &links}, unconditional()); err != nil {
		return nil, err
	}
	c.renamed = renamedReferences{}
	// One relationship may place its parent by a key that a later relationship renames.
	for before := -1; len(c.renamed) > before; {
		before = len(c.renamed)
		for _, l := range links {
			l.findRenames(&p.root, c.renamed)
		}
	}
	return c.renamed, nil
}

func (l link) findRenames(s *scope, found renamedReferences) {
	for _, reference := range s.each(attr.Prior, l.reference) {
		if _, done := found[reference.Address]; done || reference.Text == "" {
			continue
		}
		parent := l.parent(s, attr.Prior, reference.Text)
		identity := s.call.ledger.AppliedRenameOf(parent)
		if len(identity) != len(parent.Identity) || !l.isInPlace(s, identity, found) {
			continue
		}
		if rest, ok := strings.CutPrefix(reference.Text, parent.Name()); ok {
			found[reference.Address] = renamedReference{l.reference, reference.Text, identity[len(l.place)] + rest}
		}
	}
}

// isInPlace reports whether a renamed parent is still where the child's earlier keys say. If the parent has also moved,
// its new name in the old place would mean some other object.
func (l link) isInPlace(s *scope, identity []string, found renamedReferences) bool {
	for i, r := range l.place {
		if prior := s.one(attr.Prior, r); identity[i] != prior.Text && identity[i] != found.followIn(prior).Text {
			return false
		}
	}
	return true
}

// followIn returns a prior value with the new names in it.
func (renamed renamedReferences) followIn(v attr.Value) attr.Value {
	if len(renamed) == 0 {
		return v
	}
	if reference, ok := renamed[v.Address]; ok {
		v.Text = reference.to
	}
	v.Items, v.Fields = slices.Clone(v.Items), maps.Clone(v.Fields)
	for i, item := range v.Items {
		v.Items[i] = renamed.followIn(item)
	}
	for name, field := range v.Fields {
		v.Fields[name] = renamed.followIn(field)
	}
	return v
}
