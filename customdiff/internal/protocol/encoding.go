package protocol

import (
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

// CopyField copies a field between two requests, if this version of the protocol has that field.
func CopyField[To, From any](to *To, toName string, from *From, fromName string) {
	if field := reflect.ValueOf(to).Elem().FieldByName(toName); field.IsValid() {
		field.Set(reflect.ValueOf(from).Elem().FieldByName(fromName))
	}
}

// AllowWriteOnly says, if this version of the protocol can, that the client knows write-only attributes.
func AllowWriteOnly(req *tfprotov5.ValidateResourceTypeConfigRequest) {
	if field := reflect.ValueOf(req).Elem().FieldByName("ClientCapabilities"); field.IsValid() {
		field.Set(reflect.New(field.Type().Elem()))
		field.Elem().FieldByName("WriteOnlyAttributesAllowed").SetBool(true)
	}
}
