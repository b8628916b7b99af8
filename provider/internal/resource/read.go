package resource

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/connect"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
)

// readBackTimeout bounds the read after a write, which goes ahead even if the user has pressed Ctrl-C.
const readBackTimeout = time.Minute

// read stores the attributes that the resource's Read returns. With an error, Read may still return some attributes.
func (d *Definition[M]) read(ctx context.Context, c *Call) error {
	found, err := d.readFollowingRenames(ctx, c)
	if err == nil || errors.Is(err, pgerror.ErrTableLocked) {
		c.Set(found)
	}
	return err
}

// readBack only warns of a failure: the write has succeeded, and an error would taint the object.
func (d *Definition[M]) readBack(ctx context.Context, c *Call, result executor.Result) diag.Diagnostics {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readBackTimeout)
	defer cancel()
	for _, w := range result.Warnings {
		c.Warn(w.Summary, w.Detail)
	}
	if result.OIDs != nil {
		c.Set(attribute.Map{OIDsKey: encodeOIDs(result.OIDs, d.startSystemID(ctx, c)())})
	}
	if c.Set(d.Written); d.Written == nil {
		c.AfterWrite = true
		// The attributes that a table lock keeps from being read have just been written, so their planned values are kept.
		if err := d.read(ctx, c); err != nil && !errors.Is(err, pgerror.ErrTableLocked) {
			c.Warn(fmt.Sprintf("Cannot read %s %s back", d.Kind, d.id(c)), fmt.Sprintf("The change was made, and the next plan will read it: %v", err))
		}
	}
	c.data.SetId(d.id(c))
	return c.diags
}

func (d *Definition[M]) refresh(ctx context.Context, data *schema.ResourceData, meta any) diag.Diagnostics {
	c := d.openState(data, meta)
	c.Imported = c.session.imported.get(instanceKey{d.Kind, data.Id()})
	err := d.read(ctx, c)
	if c.Imported && errors.Is(err, pgerror.ErrTableLocked) { // An import has no earlier state to fall back on.
		err = executor.WhenUnlocked(ctx, c.Reader, func(r *executor.Reader) error {
			c.Reader = r
			return d.read(ctx, c)
		})
	}
	unreadable, keepsState := explainUnreadable(err)
	switch {
	case keepsState && !c.Imported:
		c.diags = append(c.diags, unreadable)
	case errors.Is(err, pgerror.ErrNotFound):
		data.SetId("")
		return c.diags
	case err != nil:
		return d.fail(ctx, c, "read", err)
	case d.ShortID == nil || data.Id() != d.ShortID(c.values):
		data.SetId(d.id(c))
	}
	d.rememberForPreview(c)
	return c.diags
}

// explainUnreadable returns the warning for an error that leaves an object with its last known state.
func explainUnreadable(err error) (diag.Diagnostic, bool) {
	closed, isClosed := errors.AsType[*pgerror.ClosedError](err)
	switch {
	case isClosed && closed.ToAdmin:
		return warning("The admin may not connect to database "+closed.Database,
			"What it holds cannot be read, and keeps its last known state. An apply that changes any of that first grants the admin CONNECT, if it can act for the owner."), true
	case isClosed:
		return warning(fmt.Sprintf("Database %s is closed to connections", closed.Database),
			"What it holds cannot be read, and keeps its last known state until allow_connections is true again."), true
	case errors.Is(err, connect.ErrUnknown):
		return warning("Resources keep their last known state", err.Error()), true
	case errors.Is(err, pgerror.ErrTableLocked):
		return warning("A table is locked by another session",
			"PostgreSQL needs a lock on a table to read or compare an expression over that table, and a plan does not wait for locks. "+
				"This resource's expressions keep their last known state until a later plan."), true
	}
	return diag.Diagnostic{}, false
}
