package protocol

import (
	"encoding/json"
	"reflect"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

const msgpackNil = "\xc0"

// NullValue encodes a resource that is not there.
func NullValue() *tfprotov5.DynamicValue { return &tfprotov5.DynamicValue{MsgPack: []byte(msgpackNil)} }

// IsNull needs no schema.
func IsNull(encoded *tfprotov5.DynamicValue) bool {
	return encoded == nil || string(encoded.MsgPack) == msgpackNil
}

// PriorIdentity returns the encoded identity of a resource, if it has one and this version of the protocol knows of identities.
func PriorIdentity(req *tfprotov5.PlanResourceChangeRequest) ([]byte, error) {
	if field := reflect.ValueOf(req).Elem().FieldByName("PriorIdentity"); field.IsValid() && !field.IsNil() {
		return json.Marshal(field.Interface())
	}
	return nil, nil
}

// SetCurrentIdentity takes what PriorIdentity has returned.
func SetCurrentIdentity(req *tfprotov5.ReadResourceRequest, identity []byte) error {
	if identity == nil {
		return nil
	}
	return json.Unmarshal(identity, reflect.ValueOf(req).Elem().FieldByName("CurrentIdentity").Addr().Interface())
}

// AllowWriteOnly says, if this version of the protocol can, that the client knows write-only attributes.
func AllowWriteOnly(req *tfprotov5.ValidateResourceTypeConfigRequest) {
	if field := reflect.ValueOf(req).Elem().FieldByName("ClientCapabilities"); field.IsValid() {
		field.Set(reflect.New(field.Type().Elem()))
		field.Elem().FieldByName("WriteOnlyAttributesAllowed").SetBool(true)
	}
}

// Identity is a resource's identity, or nil. Its type is one that only newer versions of the protocol have.
type Identity any

// IdentityIn returns a field of a response, if this version of the protocol has it.
func IdentityIn[T any](resp *T, name string) Identity {
	if field := reflect.ValueOf(resp).Elem().FieldByName(name); field.IsValid() && !field.IsNil() {
		return field.Interface()
	}
	return nil
}

// PutIdentity sets a field of a request to what IdentityIn has returned.
func PutIdentity[T any](req *T, name string, identity Identity) {
	if identity != nil {
		reflect.ValueOf(req).Elem().FieldByName(name).Set(reflect.ValueOf(identity))
	}
}
