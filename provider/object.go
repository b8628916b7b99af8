package provider

import (
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

// object is one resource instance or data source during one call. Its values are the planned ones in create and
// update, and the state in read and delete.
type object struct {
	values
	data   *schema.ResourceData
	client *postgres.Client
	diags  diag.Diagnostics
	// created says that the server has the object, so state must have it even if a later step of create fails.
	created bool
	// adopted says that create found the object already there.
	adopted bool
}

// attributes are values to store, by name, in the forms that the SDK takes.
type attributes = map[string]any

func newObject(d *schema.ResourceData, meta any) *object {
	return &object{values: values{d.Get}, data: d, client: sessionOf(meta).client}
}

// prior returns the values before an update.
func (o *object) prior() values {
	return values{func(key string) any {
		prior, _ := o.data.GetChange(key)
		return prior
	}}
}

// justWritten tells create and update, and the read that follows them, from a refresh or a delete.
func (o *object) justWritten() bool { return !o.data.GetRawConfig().IsNull() }

// configured returns an argument as the configuration has it, in create and update. It is null if left out.
func (o *object) configured(key string) cty.Value { return rawAttribute(o.data.GetRawConfig(), key) }

// configuredText is an argument's planned value, or "" if the configuration leaves it to the server. The value in the
// state is no substitute: it may name something that has been renamed since.
func (o *object) configuredText(key string) string {
	if o.configured(key).IsNull() {
		return ""
	}
	return o.text(key)
}

func (o *object) set(values attributes) {
	for key, value := range values {
		if err := o.data.Set(key, value); err != nil {
			o.diags = append(o.diags, diag.Errorf("storing %s: %v", key, err)...)
		}
	}
}

// warn adds a warning. Terraform folds warnings with equal summaries, so a summary names its object.
func (o *object) warn(summary, detail string) {
	o.diags = append(o.diags, diag.Diagnostic{Severity: diag.Warning, Summary: summary, Detail: detail})
}
