package resource

import (
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
)

// Call is one call from Terraform about one resource instance or data source.
type Call struct {
	Reader *executor.Reader
	// AfterWrite says that a read follows a create or an update.
	AfterWrite bool
	// Imported says that a read follows an import, so the state has only what the import ID gave.
	Imported bool

	session *Session
	data    *schema.ResourceData
	values  attribute.Values
	diags   diag.Diagnostics
	// presumed says that a read has kept something that it could not compare.
	presumed bool
}

func newCall(data *schema.ResourceData, meta any) *Call {
	session := sessionOf(meta)
	return &Call{Reader: session.Reader(), session: session, data: data, values: attribute.Of(data)}
}

// Set stores attributes.
func (c *Call) Set(values attribute.Map) {
	for key, value := range values {
		if err := c.data.Set(key, value); err != nil {
			c.diags = append(c.diags, diag.Errorf("storing %s: %v", key, err)...)
		}
	}
}

// Presuming passes on the result of a read's comparison. If the server cannot compare, it reports a match, so the state is kept. It also warns,
// except after a write.
func (c *Call) Presuming(same bool, err error) (bool, error) {
	if !errors.Is(err, pgerror.ErrIncomparable) {
		return same, err
	}
	if c.presumed = true; !c.AfterWrite {
		c.Warn("An expression cannot be compared with the server's", "It keeps its last known state, so a change made outside Terraform is not seen. "+
			"Grant the admin the privilege, or write the expression as the server prints it. The cause is that "+err.Error()+".")
	}
	return true, nil
}

// SQLReader is the reader for SQL text that the state will hold. After an import it qualifies names, since there is no user's spelling.
func (c *Call) SQLReader() *executor.Reader {
	if c.Imported {
		return c.Reader.Qualifying()
	}
	return c.Reader
}

// Warn adds a warning. Terraform folds warnings with equal summaries, so a summary names its object.
func (c *Call) Warn(summary, detail string) {
	c.diags = append(c.diags, warning(summary, detail))
}

func warning(summary, detail string) diag.Diagnostic {
	return diag.Diagnostic{Severity: diag.Warning, Summary: summary, Detail: detail}
}

// open starts a call. An object that names no database is in the provider's database.
func (d *Definition[M]) open(data *schema.ResourceData, meta any) *Call {
	c := newCall(data, meta)
	if database := d.Schema["database"]; database != nil && database.Computed && c.values.Text("database") == "" {
		c.Set(attribute.Map{"database": c.Reader.Database()})
	}
	return c
}

// openState is open for a refresh or a delete. It fills in the defaults that the state lacks after an import or from
// another provider, which would otherwise plan an update.
func (d *Definition[M]) openState(data *schema.ResourceData, meta any) *Call {
	c := d.open(data, meta)
	for key, declared := range d.Schema {
		if declared.Default != nil && !c.values.IsSet(key) {
			c.Set(attribute.Map{key: declared.Default})
		}
	}
	return c
}
