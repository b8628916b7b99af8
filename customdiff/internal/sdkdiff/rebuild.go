package sdkdiff

import (
	"context"
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
)

// After the last rule, the SDK works out again the diff of each attribute that was given to SetNew or ForceNew, and
// overwrites whatever a rule has done to that diff.

// rebuilt returns the changes that the SDK would now write. It has the SDK diff an empty schema, and hands it this plan's
// own ResourceDiff where it expects what the rules have left.
func (e *Editor) rebuilt() (map[string]*terraform.ResourceAttrDiff, error) {
	handOver := func(_ context.Context, d *schema.ResourceDiff, _ any) error {
		var fields map[string]*schema.Schema
		err := readField(d, "schema", &fields)
		maps.Copy(fields, e.schema)
		*d = *e.d
		return err
	}
	result, err := schema.InternalMap{}.Diff(context.Background(), nil, terraform.NewResourceConfigRaw(nil), handOver, nil, false)
	if result == nil {
		return nil, err
	}
	return result.Attributes, err
}

// Settle does now what the calls of the SDK's ForceNew have asked for, and keeps the rules' own edits.
func (e *Editor) Settle() error {
	if len(e.forced) == 0 {
		return nil
	}
	changes, err := e.rebuilt()
	for address, change := range changes {
		name, _, _ := strings.Cut(address, ".")
		if change == nil || !change.RequiresNew || e.updated[name] {
			continue
		}
		if own := e.diff.Attributes[address]; own != nil {
			own.RequiresNew = true
		} else if e.maySuppress(address) { // The SDK's ForceNew overrides a DiffSuppressFunc. Any other change is missing because of Keep.
			e.diff.Attributes[address] = change
		}
	}
	maps.DeleteFunc(e.forced, func(name string, _ bool) bool { return !e.updated[name] })
	e.Invalidate()
	return err
}

// RequiresNew reports whether the finished diff will ask for a replacement.
func (e *Editor) RequiresNew() bool {
	anyForced := func(changes map[string]*terraform.ResourceAttrDiff) bool {
		for _, change := range changes {
			if change != nil && change.RequiresNew {
				return true
			}
		}
		return false
	}
	if anyForced(e.diff.Attributes) {
		return true
	}
	for name := range e.updated {
		if hasForceNew(e.schema[name]) {
			changes, _ := e.rebuilt() // The SDK will meet the same error.
			return anyForced(changes)
		}
	}
	return false
}

func hasForceNew(s *schema.Schema) bool {
	for _, field := range attr.FieldsOf(s) {
		if hasForceNew(field) {
			return true
		}
	}
	return s.ForceNew
}

func (e *Editor) maySuppress(address string) bool {
	for end := len(address); end > 0; end = strings.LastIndexByte(address[:end], '.') {
		if s := attr.SchemaAt(e.schema, address[:end]); s != nil && s.DiffSuppressFunc != nil {
			return true
		}
	}
	return false
}
