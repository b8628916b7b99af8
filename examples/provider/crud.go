package main

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/provider/api"
)

// attributes is a resource or a block as the SDK has it.
type attributes = map[string]any

// crud is the calls of a resource that stands for one object of the API.
type crud[T interface{ Identity() string }] struct {
	collection func(api.Client) api.Collection[T]
	expand     func(*schema.ResourceData) T
	flatten    func(T) attributes
}

func (c crud[T]) create(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	object, err := c.collection(meta.(api.Client)).Create(ctx, c.expand(d))
	return c.store(d, object, err)
}

func (c crud[T]) read(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	object, err := c.collection(meta.(api.Client)).Get(ctx, d.Id())
	if errors.Is(err, api.ErrNotFound) {
		d.SetId("")
		return nil
	}
	return c.store(d, object, err)
}

func (c crud[T]) update(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	object, err := c.collection(meta.(api.Client)).Update(ctx, d.Id(), c.expand(d))
	d.Partial(err != nil)
	return c.store(d, object, err)
}

// delete accepts "not found", since a rule may replace an object that is already dead.
func (c crud[T]) delete(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	if err := c.collection(meta.(api.Client)).Delete(ctx, d.Id()); !errors.Is(err, api.ErrNotFound) {
		return diag.FromErr(err)
	}
	return nil
}

func (c crud[T]) store(d *schema.ResourceData, object T, err error) diag.Diagnostics {
	if err != nil {
		return diag.FromErr(err)
	}
	d.SetId(object.Identity())
	for key, value := range c.flatten(object) {
		err = errors.Join(err, d.Set(key, value))
	}
	return diag.FromErr(err)
}
