package provider

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/mitchellh/copystructure"
)

func TestCopyOfASchemaSharesNoAttribute(t *testing.T) {
	original := New().ResourcesMap["postgresql_index"].Schema
	value, err := copystructure.Copy(original)
	if err != nil {
		t.Fatal(err)
	}
	column := func(fields map[string]*schema.Schema) *schema.Schema {
		return fields["column"].Elem.(*schema.Resource).Schema["name"]
	}
	copied := value.(map[string]*schema.Schema)
	copied["name"].ForceNew, column(copied).ForceNew = true, true
	if original["name"].ForceNew || column(original).ForceNew || column(copied).Description != column(original).Description {
		t.Errorf("the original is now %+v, and the copy %+v", column(original), column(copied))
	}
}
