package customdiff

import (
	"context"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/convert"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/ledger"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/protocol"
)

// recordIdentities notes the identities that a parent has after a successful Create or Update.
func (s *server) recordIdentities(r servedResource, st ledger.Stamp, encoded *tfprotov5.DynamicValue) error {
	state, err := r.decode(encoded)
	if err != nil || state.IsNull() {
		return err
	}
	for _, planned := range slices.Concat(st.Creates, st.Renames) {
		routes, err := (&scope{fields: r.SchemaMap()}).resolveAll(planned.Keys)
		if err != nil {
			return err
		}
		now := ledger.Object{Kind: planned.From.Kind}
		for _, part := range routes {
			top := attr.FromRaw(state.GetAttr(part.Steps[0]), part.Top, part.Steps[0])
			now.Identity = append(now.Identity, top.Collect(part.Steps[1:], nil)[0].Text)
		}
		// A parent that only follows the rename of its own parent keeps its name.
		if len(st.Creates) > 0 {
			s.ledger.Load().RecordCreate(now, true)
		} else if now.Name() != "" && now.Name() != planned.From.Name() {
			s.ledger.Load().RecordAppliedRename(planned.From, now.Identity)
		}
	}
	return nil
}

// followRenames returns the state of a child that is about to be deleted, with the names that its parents have by now.
func (s *server) followRenames(ctx context.Context, r servedResource, encoded *tfprotov5.DynamicValue) (*tfprotov5.DynamicValue, error) {
	if r.relationships == nil || protocol.IsNull(encoded) || !s.ledger.Load().HasAppliedRenames() {
		return encoded, nil
	}
	var renamed renamedReferences
	find := newNode("a delete after a rename", func(root *scope) (func() error, error) {
		return func() (err error) {
			renamed, err = root.appliedRenames()
			return err
		}, nil
	})
	if err := s.runForDestroy(ctx, s.newCall(r), find, encoded); err != nil || len(renamed) == 0 {
		return encoded, err
	}
	state, err := r.decode(encoded)
	if err != nil {
		return nil, err
	}
	// The elements of a set have no address in Terraform's value, so references are found by their key and text.
	routes, newNames := map[string]attr.Route{}, map[string]map[string]string{}
	for _, reference := range renamed {
		if newNames[reference.Key] == nil {
			routes[reference.Key], newNames[reference.Key] = reference.Route, map[string]string{}
		}
		newNames[reference.Key][reference.from] = reference.to
	}
	for key, reference := range routes {
		state = protocol.Rewrite(state, reference.Steps, func(old cty.Value) cty.Value {
			name, ok := newNames[key][attr.FromRaw(old, reference.Leaf, key).Text]
			if converted, err := convert.Convert(cty.StringVal(name), old.Type()); ok && err == nil {
				return converted
			}
			return old
		})
	}
	return r.encode(state.AsValueMap())
}
