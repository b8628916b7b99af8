// Package portable replaces a resource on drift, under any version of the Terraform plugin SDK. It imports neither
// version, because a provider that links both panics at start. On SDK v1:
//
//	CustomizeDiff: func(d *schema.ResourceDiff, _ interface{}) error {
//		return portable.RecreateIf(d, "status", "gone")
//	},
//
// On SDK v2 use package customdiff, whose Recreate calls this one.
package portable

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Diff is the part of *schema.ResourceDiff that this package uses. Both SDKs have it.
type Diff interface {
	Id() string
	GetChange(key string) (prior, planned any)
	GetChangedKeysPrefix(prefix string) []string
	NewValueKnown(key string) bool
	Clear(key string) error
	SetNew(key string, value any) error
	SetNewComputed(key string) error
	ForceNew(key string) error
}

// RecreateIf calls [Recreate] when the refreshed value at key is one of the dead ones. T is string, bool, int or
// float64, as the schema has it. The SDK reads a value that was never stored as zero, so Read must always set a status
// whose dead value is false, 0 or "".
//
// A wrong key or type, or a key that is not Computed, is an error whether or not the object is dead.
func RecreateIf[T comparable](d Diff, key string, dead ...T) error {
	prior, _ := d.GetChange(key)
	status, ok := prior.(T)
	switch {
	case prior == nil:
		return misuse(key, errors.New("the schema has no such attribute; check the key"))
	case len(dead) == 0:
		return misuse(key, errors.New("no value is dead; give at least one"))
	case !ok || !reflect.TypeOf(prior).Comparable():
		return misuse(key, fmt.Errorf("the attribute has type %T, not %T; change the type of the dead values", prior, dead[0]))
	case d.Id() != "" && slices.Contains(dead, status) && exists(d, key):
		return Recreate(d, key)
	}
	return misuse(key, checkComputed(d, topOf(key)))
}

// Recreate plans a replacement although nothing has changed. The plan shows the Computed attribute key, or the top-level
// attribute that holds it, becoming unknown and forcing that. It does nothing on create.
//
// Delete will be called on the dead object, and must accept "not found".
func Recreate(d Diff, key string) error {
	if d.Id() == "" {
		return nil
	}
	// ForceNew on a nested key is silently lost.
	top := topOf(key)
	// ForceNew wants a change, and takes an unknown value for zero, which is no change from a prior zero.
	if err := d.SetNew(top, nil); err != nil {
		return misuse(key, notComputed(err))
	}
	if err := d.SetNew(top, otherThanPrior(d, top)); err != nil {
		return misuse(key, err)
	}
	if err := d.ForceNew(top); err != nil {
		return misuse(key, err)
	}
	return misuse(key, d.SetNewComputed(top))
}

func topOf(key string) string {
	top, _, _ := strings.Cut(key, ".")
	return top
}

// exists reports whether the list element that key leads through is in the state. The SDK reads a missing one as zeros.
func exists(d Diff, key string) bool {
	steps := strings.Split(key, ".")
	for i := 1; i < len(steps); i++ {
		outer, _ := d.GetChange(strings.Join(steps[:i], "."))
		if list, ok := outer.([]any); ok {
			if index, err := strconv.Atoi(steps[i]); err == nil && index >= len(list) {
				return false
			}
		}
	}
	return true
}

// otherThanPrior returns a value that differs from the prior one of an attribute that has just been set to nil.
func otherThanPrior(d Diff, top string) any {
	prior, _ := d.GetChange(top)
	if set, ok := prior.(interface{ List() []any }); ok {
		prior = set.List()
	}
	switch prior := prior.(type) {
	case string:
		return prior + "?"
	case bool:
		return !prior
	case int:
		return ^prior
	case float64:
		if prior == 0 {
			return 1.0
		}
	case map[string]any:
		if len(prior) == 0 {
			return map[string]any{"?": nil}
		}
	case []any:
		if len(prior) == 0 {
			_, zero := d.GetChange(top + ".0") // A missing element reads as zeros of the right shape.
			return []any{zero}
		}
	}
	return nil
}

// checkComputed makes whichever call would change nothing, since the SDK tells a key's kind only by refusing one.
func checkComputed(d Diff, top string) error {
	if len(d.GetChangedKeysPrefix(top)) == 0 {
		return notComputed(d.Clear(top))
	}
	if prior, planned := d.GetChange(top); d.NewValueKnown(top) && reflect.TypeOf(planned).Kind() != reflect.Pointer &&
		reflect.TypeOf(planned).Comparable() && prior != planned {
		return notComputed(d.SetNew(top, planned))
	}
	return nil
}

func notComputed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; name a Computed attribute, or a part of one", err)
}

func misuse(key string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("bug in the provider: portable: Recreate(%q): %w", key, err)
}
