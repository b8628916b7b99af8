package resource

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
)

func (d *Definition[M]) create(ctx context.Context, data *schema.ResourceData, meta any) diag.Diagnostics {
	c := d.open(data, meta)
	unlock, err := d.lockAdoption(ctx, c)
	if err != nil {
		return d.fail(ctx, c, "create", err)
	}
	defer unlock()
	planned := d.Decode(c.values)
	result, err := d.apply(ctx, c, d.createWrite(ctx, c, planned))
	switch {
	case pgerror.IsDuplicate(err) && d.Adopts == AdoptsIdentical && d.isIdentical(ctx, c):
		result.Adopted = true
		c.WarnAdopted(d.Kind, d.id(c), "")
	case err != nil:
		// An object that may exist goes into the state as tainted, and the next refresh finds out whether it exists. An object that can be adopted
		// needs no taint, and a taint would be a risk: the object may be somebody else's.
		if errors.Is(err, pgerror.ErrUnconfirmed) && d.Adopts == AdoptsNever || errors.Is(err, pgerror.ErrLeftBehind) && d.TaintsLeftovers ||
			errors.Is(err, pgerror.ErrNotReplaced) {
			data.SetId(d.id(c))
		}
		return d.fail(ctx, c, "create", err)
	case d.AfterCreate != nil:
		d.AfterCreate(ctx, c, planned, result)
	}
	if result.Adopted || d.Adopts == AdoptsAlways {
		c.session.adopted.set(d.adoptionKey(c), true)
	}
	return d.readBack(ctx, c, result)
}

func (d *Definition[M]) update(ctx context.Context, data *schema.ResourceData, meta any) diag.Diagnostics {
	c := d.open(data, meta)
	var (
		result executor.Result
		err    error
	)
	if d.Update != nil {
		result, err = d.apply(ctx, c, d.updateWrite(ctx, c))
		// One apply can rename a database and close it to connections. An object in that database needs no SQL for the new name.
		_, closed := errors.AsType[*pgerror.ClosedError](err)
		if err != nil && (!closed || !data.HasChange("database") || data.HasChangeExcept("database")) {
			return d.fail(ctx, c, "update", err)
		}
	}
	return d.readBack(ctx, c, result)
}

func (d *Definition[M]) delete(ctx context.Context, data *schema.ResourceData, meta any) diag.Diagnostics {
	c := d.openState(data, meta)
	unlock, err := d.lockAdoption(ctx, c)
	if err != nil {
		return d.fail(ctx, c, "delete", err)
	}
	defer unlock()
	if c.session.adopted.get(d.adoptionKey(c)) {
		return nil
	}
	c.session.refreshed.set(instanceKey{d.Kind, d.id(c)}, nil) // A Recreate rule has just read the object again.
	stored := d.Decode(c.values)
	ctx, leftToParent := d.leavesToParent(ctx, customdiff.LeftToParent(ctx))
	if err := d.notePredecessor(ctx, c, stored); err != nil {
		return d.fail(ctx, c, "delete", err)
	}
	if leftToParent {
		// A parent that has been renamed since the plan is not dropped, so this object still needs its own delete.
		if len(d.followRenames(ctx, c, d.Follows, d.startSystemID(ctx, c)())) == 0 {
			return nil
		}
		stored = d.Decode(c.values)
	}
	result, err := d.apply(ctx, c, d.Delete(ctx, stored))
	if (result.Idle || errors.Is(err, pgerror.ErrNotFound)) && len(d.followRenames(ctx, c, d.Follows, d.startSystemID(ctx, c)())) > 0 {
		stored = d.Decode(c.values)
		result, err = d.apply(ctx, c, d.Delete(ctx, stored))
	}
	if err != nil && !errors.Is(err, pgerror.ErrNotFound) {
		return d.fail(ctx, c, "delete", err)
	}
	if d.AfterDelete != nil {
		d.AfterDelete(ctx, c, stored, result)
	}
	return c.diags
}

// apply runs a write. If the admin has lost CONNECT on the resource's database and can act for the owner, apply grants CONNECT and retries.
func (d *Definition[M]) apply(ctx context.Context, c *Call, write executor.Write) (executor.Result, error) {
	result, err := c.session.executor.Apply(ctx, write)
	if !d.isLockedOut(c, err) {
		return result, err
	}
	database := d.home(c)
	if _, errRegain := c.session.executor.Apply(ctx, postgres.RegainConnect(database)); errRegain != nil {
		return result, err
	}
	c.Warn("Granted the admin CONNECT on database "+database, "It had no way into that database, whose contents it manages.")
	return c.session.executor.Apply(ctx, write)
}

func (d *Definition[M]) isLockedOut(c *Call, err error) bool {
	closed, isClosed := errors.AsType[*pgerror.ClosedError](err)
	return isClosed && closed.ToAdmin && closed.Database == d.home(c)
}
