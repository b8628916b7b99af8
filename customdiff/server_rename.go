package customdiff

import (
	"context"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/convert"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

// recordRenames notes the identities that a parent has after a successful Update.
func (s *server) recordRenames(r servedResource, renames []rename, encoded *tfprotov5.DynamicValue) error {
	state, err := r.decode(encoded)
	if err != nil || state.IsNull() {
		return err
	}
	for _, planned := range renames {
		routes, err := (&scope{fields: r.SchemaMap()}).resolveAll(planned.Keys)
		if err != nil {
			return err
		}
		now := object{Kind: planned.From.Kind}
		for _, part := range routes {
			top := fromRaw(state.GetAttr(part.steps[0]), part.top, part.steps[0])
			now.Identity = append(now.Identity, top.collect(part.steps[1:], nil)[0].text)
		}
		// A parent that only follows the rename of its own parent keeps its name.
		if now.name() != "" && now.name() != planned.From.name() {
			s.ledger.Load().recordAppliedRename(planned.From, now.Identity)
		}
	}
	return nil
}

// followRenames returns the state of a child that is about to be deleted, with the names that its parents have by now.
func (s *server) followRenames(ctx context.Context, r servedResource, encoded *tfprotov5.DynamicValue) (*tfprotov5.DynamicValue, error) {
	if r.relationships == nil || isNull(encoded) || !s.ledger.Load().hasAppliedRenames() {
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
	routes, newNames := map[string]route{}, map[string]map[string]string{}
	for _, reference := range renamed {
		if newNames[reference.key] == nil {
			routes[reference.key], newNames[reference.key] = reference.route, map[string]string{}
		}
		newNames[reference.key][reference.from] = reference.to
	}
	for key, reference := range routes {
		state = rewrite(state, reference.steps, func(old cty.Value) cty.Value {
			name, ok := newNames[key][fromRaw(old, reference.leaf, key).text]
			if converted, err := convert.Convert(cty.StringVal(name), old.Type()); ok && err == nil {
				return converted
			}
			return old
		})
	}
	return r.encode(state.AsValueMap())
}

// rewrite edits the values that steps lead to, in a value that is wholly known.
func rewrite(v cty.Value, steps []string, edit func(cty.Value) cty.Value) cty.Value {
	switch {
	case v.IsNull():
		return v
	case len(steps) == 0:
		return edit(v)
	}
	return mapParts(v, func(step string, part cty.Value) cty.Value {
		if steps[0] != wildcard && steps[0] != step {
			return part
		}
		return rewrite(part, steps[1:], edit)
	})
}
