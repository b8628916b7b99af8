package customdiff

import (
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
)

// flatReader reads the SDK's flat state with changes laid over it. The result is what the SDK will plan, after
// defaults, StateFunc and DiffSuppressFunc, which neither GetChange nor the raw plan gives.
type flatReader struct {
	*plan
	changes map[string]*terraform.ResourceAttrDiff // nil to read the prior state
}

func (r flatReader) read(s *schema.Schema, address string) value {
	v := value{schema: s, address: address, presence: known}
	if s.Type == blockType {
		v.fields = map[string]value{}
		for name, field := range fieldsOf(s) {
			v.fields[name] = r.read(field, address+"."+name)
		}
		return v
	}
	head := countAddress(s, address)
	if change := r.changes[head]; change != nil && change.NewComputed {
		return r.readUnknown(v, change)
	}
	text, present := r.text(head)
	switch {
	case isPrimitive(s) && present:
		return primitive(s, address, text)
	case s.Type == schema.TypeList:
		count, _ := strconv.Atoi(text) // A list that is not there has no elements.
		element := elementOf(s)
		for i := range count {
			v.items = append(v.items, r.read(element, address+"."+strconv.Itoa(i)))
		}
	case s.Type == schema.TypeSet && text != "0":
		v.items = r.readSet(elementOf(s), address)
	case s.Type == schema.TypeMap && text != "0":
		v.fields = r.readMap(elementOf(s), address)
	}
	if !present && v.size() == 0 {
		v.presence = null
	}
	return v
}

func (r flatReader) text(address string) (text string, present bool) {
	if change := r.changes[address]; change != nil {
		return change.New, !change.NewRemoved
	}
	text, present = r.state.Attributes[address]
	return text, present
}

func (r flatReader) readUnknown(v value, change *terraform.ResourceAttrDiff) value {
	v.presence = unknown
	if change.New != "" {
		return v
	}
	name, _, nested := strings.Cut(v.address, ".")
	config := r.rawConfig(name)
	if v.schema.Computed && (isPrimitive(v.schema) || !v.schema.Optional || config.IsWhollyKnown()) {
		v.presence = pending
		return v
	}
	// The SDK gives up on a whole collection over one unknown element. The configuration still has the others.
	if !nested {
		if written := fromRaw(config, v.schema, name); written.hasUnknown() {
			return written
		}
	}
	return v
}

func (r flatReader) readMap(element *schema.Schema, address string) map[string]value {
	fields := map[string]value{}
	for _, at := range r.under(address) {
		if _, present := r.text(at); present && at != address+".%" {
			fields[at[len(address)+1:]] = r.read(element, at)
		}
	}
	return fields
}

func (r flatReader) readSet(element *schema.Schema, address string) (items []value) {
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
