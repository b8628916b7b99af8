package sdkdiff

import (
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
)

// flatReader reads the SDK's flat state with changes laid over it. The result is what the SDK will plan, after
// defaults, StateFunc and DiffSuppressFunc, which neither GetChange nor the raw plan gives.
type flatReader struct {
	*Editor
	changes map[string]*terraform.ResourceAttrDiff // nil to read the prior state
}

func (r flatReader) read(s *schema.Schema, address string) attr.Value {
	v := attr.Value{Schema: s, Address: address, Presence: attr.Known}
	if s.Type == attr.BlockType {
		v.Fields = map[string]attr.Value{}
		for name, field := range attr.FieldsOf(s) {
			v.Fields[name] = r.read(field, address+"."+name)
		}
		return v
	}
	head := attr.CountAddress(s, address)
	if change := r.changes[head]; change != nil && change.NewComputed {
		return r.readUnknown(v, change)
	}
	text, present := r.text(head)
	switch {
	case attr.IsPrimitive(s) && present:
		return attr.Primitive(s, address, text)
	case s.Type == schema.TypeList:
		count, _ := strconv.Atoi(text) // A list that is not there has no elements.
		element := attr.ElementOf(s)
		for i := range count {
			v.Items = append(v.Items, r.read(element, address+"."+strconv.Itoa(i)))
		}
	case s.Type == schema.TypeSet && text != "0":
		v.Items = r.readSet(attr.ElementOf(s), address)
	case s.Type == schema.TypeMap && text != "0":
		v.Fields = r.readMap(attr.ElementOf(s), address)
	}
	if !present && v.Size() == 0 {
		v.Presence = attr.Null
	}
	return v
}

func (r flatReader) text(address string) (text string, present bool) {
	text, present = r.state.Attributes[address]
	// Under ignore_changes the configuration has the stored text, which the SDK gives to a StateFunc once more.
	if change := r.changes[address]; change != nil && (!present || change.NewExtra != any(text)) {
		return change.New, !change.NewRemoved
	}
	return text, present
}

func (r flatReader) readUnknown(v attr.Value, change *terraform.ResourceAttrDiff) attr.Value {
	v.Presence = attr.Unknown
	if change.New != "" {
		return v
	}
	name, _, nested := strings.Cut(v.Address, ".")
	config := r.rawConfig(name)
	if v.Schema.Computed && (attr.IsPrimitive(v.Schema) || !v.Schema.Optional || config.IsWhollyKnown()) {
		v.Presence = attr.Pending
		return v
	}
	// The SDK gives up on a whole collection over one unknown element. The configuration still has the others.
	if !nested {
		if written := attr.FromRaw(config, v.Schema, name); written.HasUnknown() {
			return written
		}
	}
	return v
}

func (r flatReader) readMap(element *schema.Schema, address string) map[string]attr.Value {
	fields := map[string]attr.Value{}
	for _, at := range r.under(address) {
		if _, present := r.text(at); present && at != address+".%" {
			// In a Computed map the SDK marks an empty string as unknown. One that is unknown makes the whole map so.
			if change := r.changes[at]; change != nil && change.NewComputed && change.New == "" {
				fields[at[len(address)+1:]] = attr.Primitive(element, at, "")
			} else {
				fields[at[len(address)+1:]] = r.read(element, at)
			}
		}
	}
	return fields
}

func (r flatReader) readSet(element *schema.Schema, address string) (items []attr.Value) {
	last := "#"
	for _, at := range r.under(address) {
		if code, _, _ := strings.Cut(at[len(address)+1:], "."); code != last {
			if last = code; r.stays(address + "." + code) {
				items = append(items, r.read(element, address+"."+code))
			}
		}
	}
	return items
}

// stays reports whether an element of a set is on this side. The diff of a removed one has only removals and zero counts.
func (r flatReader) stays(address string) bool {
	had, changed := false, false
	for _, at := range append([]string{address}, r.under(address)...) {
		_, inState := r.state.Attributes[at]
		had = had || inState
		if change := r.changes[at]; change != nil {
			emptied := change.New == "0" && (strings.HasSuffix(at, ".#") || strings.HasSuffix(at, ".%"))
			if changed = true; !change.NewRemoved && !emptied {
				return true
			}
		}
	}
	return had && !changed
}
