package customdiff

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/ledger"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// Parent declares that other resources hang off this one. kind is what [ChildOf] and messages call it, such as
// "schema", and identity is the keys whose values together name one, outermost first, such as "database" and "name".
// It needs [NewServer].
//
// Children learn that it is being replaced, for whatever reason, or renamed: updated in place to another identity.
// A tainted parent is the exception, since Terraform plans it as a plain create.
func Parent(kind string, identity ...string) schema.CustomizeDiffFunc {
	declared := When().then(action{name: describeCall("Parent", append([]string{kind}, identity...)...), served: true, stage: lastStage, bind: func(s *scope) (effect, error) {
		routes, err := s.resolveIdentity(identity, false)
		if _, listed := s.call.kinds[kind]; err == nil && !listed && len(s.call.kinds) > 0 {
			err = errHidden
		}
		return func(s *scope, _ truth.Truth) (bool, error) {
			s.call.stamp.ID = s.PriorID()
			s.declare(kind, identity, routes)
			return false, nil
		}, err
	}})
	declared.duty, declared.kind, declared.identityLength = parentDuty, kind, len(identity)
	return declared.run
}

func (s *scope) declare(kind string, keys []string, routes []attr.Route) {
	planned := s.names(attr.Planned, routes)
	if s.Creating() {
		if s.call.successor == nil {
			s.call.successor = planned
		}
		s.call.stamp.Creates = append(s.call.stamp.Creates, ledger.Rename{From: ledger.Object{Kind: kind, Identity: planned}, Keys: keys})
		return
	}
	prior := s.names(attr.Prior, routes)
	if i := slices.IndexFunc(routes, func(r attr.Route) bool { return r.Key == "id" }); i >= 0 && s.call.id != nil {
		planned[i] = attr.FromRaw(*s.call.id, attr.IDSchema(), "id").Text
	}
	s.call.stamp.Parents = append(s.call.stamp.Parents, ledger.Object{Kind: kind, Identity: prior})
	if !slices.Equal(prior, planned) && !s.replacing() {
		s.call.ledger.RecordRename(ledger.Object{Kind: kind, Identity: prior}, planned)
		s.call.stamp.Renames = append(s.call.stamp.Renames, ledger.Rename{From: ledger.Object{Kind: kind, Identity: prior}, Keys: keys})
	}
}

// names returns the values at keys that have no wildcard, with "" for an unknown one.
func (s *scope) names(from attr.Side, routes []attr.Route) []string {
	names := make([]string, len(routes))
	for i, r := range routes {
		names[i] = s.one(from, r).Text
	}
	return names
}

func (s *scope) resolveIdentity(keys []string, lastMayRepeat bool) ([]attr.Route, error) {
	routes, err := s.resolveAll(keys)
	for i, r := range routes {
		if !attr.IsPrimitive(r.Leaf) {
			return nil, fmt.Errorf("%q is a %s; name a string or a number", r.Key, attr.GoType(r.Leaf))
		}
		if r.Many && (!lastMayRepeat || i < len(routes)-1) {
			return nil, fmt.Errorf("%q has a wildcard, which only a child's last key may have", r.Key)
		}
	}
	return routes, err
}

// Cascade says when the Delete of a [Parent] also removes the children that are [Relationship.DeletedIfParentCascades].
// Write the condition on [Prior] values, which are what Delete sees. An unknown one is false.
func (r Rule) Cascade() schema.CustomizeDiffFunc {
	return r.then(action{name: "Cascade()", served: true, whole: true, bind: func(*scope) (effect, error) {
		return func(s *scope, condition truth.Truth) (bool, error) {
			s.call.stamp.Cascades = s.call.stamp.Cascades || condition == truth.Yes
			return false, nil
		}, nil
	}}).run
}

// CallDelete has the apply call Delete even where a parent's Delete removes the object, so that Delete can take note of
// what the object has. Delete tells that case by [LeftToParent], and must then leave the object as it is.
func (r Rule) CallDelete() schema.CustomizeDiffFunc {
	return r.then(action{name: "CallDelete()", served: true, whole: true, bind: func(*scope) (effect, error) {
		return func(s *scope, _ truth.Truth) (bool, error) {
			s.call.stamp.CallsDelete = true
			return false, nil
		}, nil
	}}).run
}

// LeftToParent tells a Delete that is called only because of [Rule.CallDelete].
func LeftToParent(ctx context.Context) bool { return ledger.StampFrom(ctx).LeavesDeleteToParent() }

// Successor tells the Delete of a [Parent] whether it is half of a replacement, and the identity that was planned for the
// new object, with "" for each part that was unknown. That includes a tainted resource. With create_before_destroy,
// replaced is false. For a resource that is several kinds of parent, the identity is the first one's.
func Successor(ctx context.Context) (identity []string, replaced bool) {
	st := ledger.StampFrom(ctx)
	return st.Successor, st.Replacing
}
