package sdkdiff

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
)

// internals is what a ResourceDiff holds and does not offer. Its methods cannot say whether a key is Computed without
// erasing its diff, whether a change was suppressed, or whether the resource is being replaced, and they cannot touch
// one element of a list. This package reads these fields, and writes to all but the state. Their types are the SDK's public ones.
type internals struct {
	schema map[string]*schema.Schema // a copy, made for this plan alone
	state  *terraform.InstanceState
	diff   *terraform.InstanceDiff
	// updated holds the attributes given to SetNew or SetNewComputed, whose diff the SDK rebuilds after the last rule.
	updated map[string]bool
	// forced holds those given to the SDK's ForceNew, whose diff it rebuilds too.
	forced map[string]bool
}

func internalsOf(d *schema.ResourceDiff) (in internals, err error) {
	err = cmp.Or(
		readField(d, "schema", &in.schema), readField(d, "state", &in.state),
		readField(d, "diff", &in.diff), readField(d, "updatedKeys", &in.updated), readField(d, "forcedNewKeys", &in.forced),
	)
	if err == nil && in.diff == nil {
		err = errNotFromSDK
	}
	if in.state == nil {
		in.state = &terraform.InstanceState{}
	}
	return in, err
}

// SchemaOf returns the schema of the resource that the data is of.
func SchemaOf(d *schema.ResourceData) (fields map[string]*schema.Schema, err error) {
	err = readField(d, "schema", &fields)
	return fields, err
}

var errNotFromSDK = errors.New("it was not called by the SDK; test rules with package plantest")

func readField[S, T any](from *S, name string, into *T) error {
	if from == nil {
		return errNotFromSDK
	}
	field := reflect.ValueOf(from).Elem().FieldByName(name)
	if !field.IsValid() || field.Type() != reflect.TypeFor[T]() {
		return fmt.Errorf("this version of terraform-plugin-sdk has no %T.%s; use an older SDK, or a newer customdiff", from, name)
	}
	*into = *(*T)(field.Addr().UnsafePointer())
	return nil
}
