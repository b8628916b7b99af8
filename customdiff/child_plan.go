package customdiff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/ledger"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// link is a relationship that has been checked against the schema.
type link struct {
	Relationship
	place     []attr.Route
	reference attr.Route
	restore   bool
}

func (r Relationship) rule(verb string, restore bool) schema.CustomizeDiffFunc {
	name := describeCall("ChildOf", append([]string{r.kind}, r.keys...)...) + "." + verb + "()"
	related := newNode(name, func(root *scope) (func() error, error) {
		if root.call == nil {
			return nil, errNoServer
		}
		routes, err := root.resolveIdentity(r.keys, true)
		if err = cmp.Or(err, r.checkKind(root.call.kinds)); err != nil {
			return nil, err
		}
		l := link{r, routes[:len(routes)-1], routes[len(routes)-1], restore}
		if l.reference.Top.ForceNew || l.reference.Leaf.ForceNew {
			l.movable = true // The schema has the last word on changes.
		}
		applies, err := And(r.when...).bind(root)
		return func() error {
			if root.Creating() {
				return nil
			}
			return fire(root.plan, name, []*scope{root}, applies, func(s *scope, _ truth.Truth) (bool, error) {
				if s.listing != nil {
					*s.listing = append(*s.listing, l)
					return false, nil
				}
				followed := l.followReplacement(s)
				return l.judgeChange(s) || followed, nil
			})
		}, err
	})
	related.duty = childDuty
	return related.run
}

// checkKind catches a relationship that could never match, in a provider whose parents are in sight.
func (r Relationship) checkKind(kinds map[string]int) error {
	switch length, ok := kinds[r.kind]; {
	case !ok && len(kinds) > 0:
		return fmt.Errorf("no resource lists Parent(%q, …) in this package's All, Sequence or Then; the kinds are %q", r.kind, slices.Sorted(maps.Keys(kinds)))
	case ok && length != len(r.keys):
		return fmt.Errorf("a %s has an identity of %d keys, not %d; give one for each", r.kind, length, len(r.keys))
	}
	return nil
}

// references returns the references that are set. Each names a parent through parent.
func (l link) references(s *scope, from attr.Side) []string {
	var texts []string
	for _, v := range s.each(from, l.reference) {
		if v.Text != "" {
			texts = append(texts, v.Text)
		}
	}
	return texts
}

func (l link) parent(s *scope, from attr.Side, reference string) ledger.Object {
	if l.name != nil {
		reference = l.name(reference)
	}
	return ledger.Object{Kind: l.kind, Identity: append(s.names(from, l.place), reference)}
}

// followReplacement goes by the prior reference, so it does not matter if the planned one is unknown or has a new name.
func (l link) followReplacement(s *scope) (acted bool) {
	if l.outlives || !s.call.ledger.HasReplacements() {
		return false
	}
	var parents []ledger.Object
	for _, reference := range l.references(s, attr.Prior) {
		parents = append(parents, l.parent(s, attr.Prior, reference))
	}
	if len(parents) == 0 && l.allIfEmpty {
		parents = []ledger.Object{{Kind: l.kind, Identity: s.names(attr.Prior, l.place)}}
	}
	for _, parent := range parents {
		if replaced, ok := s.call.ledger.ReplacementOf(parent); ok {
			acted = l.follow(s, replaced) || acted
		}
	}
	return acted
}

func (l link) follow(s *scope, parent ledger.Replacement) bool {
	c, reason := s.call, dependency{l.reference, l.kind, parent}
	// Over a parent that is merely new, a child is restored only if it changes anyway. An apply plans no other child.
	if parent.Created && (!l.restore || !parent.Applied && s.Untouched()) {
		return false
	}
	if !parent.Applied && !parent.Created && (l.deletion == deletedWithParent || l.deletion == deletedIfParentCascades && parent.Cascades) {
		c.stamp.SkipDelete = true
	}
	switch {
	case l.restore && l.reference.Leaf.Computed && anyOf(s.each(attr.Config, l.reference), attr.Value.Configured) == truth.No:
		return false
	case l.restore:
		c.restored = append(c.restored, reason)
	case parent.Applied:
		return false // The plan did not replace this child, and the apply may not depart from it.
	default:
		c.blamed = append(c.blamed, reason)
	}
	return true
}

// judgeChange replaces a child that is pointed at another parent.
func (l link) judgeChange(s *scope) (acted bool) {
	if l.movable {
		return false
	}
	change := s.anyChange(l.reference, attr.Differs)
	isUnknown := slices.ContainsFunc(s.each(attr.Planned, l.reference), attr.Value.HasUnknown)
	if change == truth.No || !isUnknown && l.followsRenames(s) {
		return false
	}
	if isUnknown && l.rejectUnknown {
		s.call.postponed[lateStage] = append(s.call.postponed[lateStage], func() error {
			if len(s.call.blamed) > 0 {
				return nil
			}
			return s.errorAt(l.reference.Key, fmt.Errorf("not known until apply, and another %s would replace this resource and lose what it holds; "+
				"refer to a value that is known, such as the name of the %[1]s, or apply that first with -target", l.kind))
		})
	}
	for _, p := range s.changes(l.reference) {
		s.Force(p[attr.Planned].Address)
	}
	return true
}

// followsRenames reports whether the references that went and those that came are the two ends of renames.
func (l link) followsRenames(s *scope) bool {
	prior, planned := l.references(s, attr.Prior), l.references(s, attr.Planned)
	if len(prior) != len(planned) {
		return false
	}
	for _, reference := range prior {
		renamed := s.call.ledger.RenameOf(l.parent(s, attr.Prior, reference))
		i := slices.IndexFunc(planned, func(to string) bool { return slices.Equal(l.parent(s, attr.Planned, to).Identity, renamed) })
		if i < 0 {
			i = slices.Index(planned, reference)
		}
		if i < 0 {
			return false
		}
		planned = slices.Delete(planned, i, i+1)
	}
	return true
}
