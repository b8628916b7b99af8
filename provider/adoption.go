package provider

import (
	"context"
	"fmt"
	"reflect"
	"sync"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// adoption says what create does about an object that is already there.
type adoption int

const (
	// adoptNever fails, and points to import.
	adoptNever adoption = iota
	// adoptIdentical takes over an object that already is what the configuration asks for. An apply that fails part
	// way can leave one outside the state: after its database was renamed, or when its parent could not be dropped.
	adoptIdentical
	// adoptAlways leaves it to create, which brings whatever is there in line and sets object.adopted.
	adoptAlways
)

// adoptions remembers what this run has taken over. Under create_before_destroy, or when a resource moves to another
// address, the old instance's delete would otherwise remove the object that the new one has just adopted.
type adoptions struct {
	mu    sync.Mutex
	gates map[adoptionKey]*gate
}

type adoptionKey struct {
	resource *resource
	id       string
}

// gate keeps the create and the delete of one object apart.
type gate struct {
	sync.Mutex
	adopted bool
}

func (a *adoptions) gate(r *resource, v values) *gate {
	key := adoptionKey{r, r.id(v)}
	if r.identity != nil {
		key.id = fmt.Sprintf("%q", eachAs(r.identity, v.text))
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.gates == nil {
		a.gates = map[adoptionKey]*gate{}
	}
	if a.gates[key] == nil {
		a.gates[key] = &gate{}
	}
	return a.gates[key]
}

// isIdentical reports whether reading the object changes none of its arguments. Read keeps the user's spelling where
// the server agrees with it, so this compares by meaning.
func (r *resource) isIdentical(ctx context.Context, o *object) bool {
	before := attributes{}
	for key, attribute := range r.schema {
		if !o.configured(key).IsNull() || !attribute.Computed && attribute.DiffSuppressFunc == nil {
			before[key] = o.get(key)
		}
	}
	if r.read(ctx, o) != nil {
		return false
	}
	for key, want := range before {
		if set, ok := want.(*schema.Set); ok && !set.HashEqual(o.get(key)) || !ok && !reflect.DeepEqual(want, o.get(key)) {
			return false
		}
	}
	return true
}

// warnAdopted tells the user that destroy will now drop something that Terraform did not make.
func (o *object) warnAdopted(kind, id, consequence string) {
	o.adopted = true
	o.warn(fmt.Sprintf("Took over the existing %s %s", kind, id),
		"It was there before this apply. Destroying the resource will drop it"+consequence+".")
}
