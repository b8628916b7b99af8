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
