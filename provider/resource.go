package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/connect"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

const (
	slowTimeout = time.Hour
	// readBackTimeout bounds the read after a write, which goes ahead even if the user has pressed Ctrl-C.
	readBackTimeout = time.Minute
)

// operation is one step of a resource's life. Read and delete return postgres.ErrNotFound for an object that is gone.
type operation func(context.Context, *object) error

// resource is what differs between resources. build adds what they share: IDs, import, name checks, and what becomes
// of the state when the object is gone or a step fails.
type resource struct {
	// kind is the object's name in messages, such as "replication slot".
	kind        string
	description string
	schema      map[string]*schema.Schema
	// names are the attributes that hold a PostgreSQL name, or a set of them.
	names []string
	// blamed are further attributes that an error may point at.
	blamed []string
	rules  []schema.CustomizeDiffFunc

	// id derives the ID from the attributes. It is never parsed, apart from on import.
	id       func(values) string
	importer importer
	// shortID is another form that an import may have given the ID, which a refresh then leaves.
	shortID func(values) string

	// update is nil if only attributes that the server never sees can change in place.
	create, read, update, delete operation
	adopts                       adoption
	// identity names the object for adoption, if the ID does not.
	identity []string
	// complete says that create and update store every computed attribute, so no read has to follow.
	complete bool
	// slow gives the resource a timeouts block.
	slow bool
}

func (r *resource) build() *schema.Resource {
	// IDs hold names, so a rename changes them in place.
	planID := customdiff.When(customdiff.Changed()).SetID(fromPlan(func(v values, _ *postgres.Client) string { return r.id(v) }))
	built := &schema.Resource{
		Description:   r.description,
		Schema:        r.schema,
		CustomizeDiff: customdiff.All(slices.Concat(rules{checkNames(r.schema, r.names)}, r.rules, rules{planID})...),
		CreateContext: r.onCreate,
		ReadContext:   r.onRead,
		UpdateContext: r.onUpdate,
		DeleteContext: r.onDelete,
		Importer:      &schema.ResourceImporter{StateContext: r.onImport},
	}
	if r.slow {
		built.Timeouts = &schema.ResourceTimeout{Create: new(slowTimeout), Update: new(slowTimeout), Delete: new(slowTimeout)}
	}
	if !r.updatable() {
		built.UpdateContext = nil
		if r.slow {
			built.Timeouts.Update = nil
		}
	}
	return built
}

func (r *resource) updatable() bool {
	for _, attribute := range r.schema {
		if !attribute.ForceNew && (attribute.Optional || attribute.Required) {
			return true
		}
	}
	return false
}

// open starts a call. An object that names no database lives in the provider's.
func (r *resource) open(d *schema.ResourceData, meta any) *object {
	o := newObject(d, meta)
	if attribute := r.schema["database"]; attribute != nil && attribute.Computed && o.text("database") == "" {
		o.set(attributes{"database": o.client.Database()})
	}
	return o
}

func (r *resource) fail(o *object, verb string, err error) diag.Diagnostics {
	return o.failed(fmt.Sprintf("%s %s %s", verb, r.kind, r.id(o.values)), err, slices.Concat(r.names, r.blamed))
}

func (r *resource) onCreate(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	o := r.open(d, meta)
	if r.adopts != adoptNever {
		gate := sessionOf(meta).adoptions.gate(r, o.values)
		gate.Lock()
		defer gate.Unlock()
		defer func() { gate.adopted = o.adopted }()
	}
	err := r.create(ctx, o)
	if postgres.IsDuplicate(err) && r.adopts == adoptIdentical && r.isIdentical(ctx, o) {
		o.warnAdopted(r.kind, r.id(o.values), "")
		err = nil
	}
	// An object that may be there goes into the state as tainted, and the next refresh settles it. One that can be
	// adopted does not need that, and must not risk it: it may be somebody else's.
	if err == nil || o.created || errors.Is(err, postgres.ErrUnconfirmed) && r.adopts == adoptNever {
		d.SetId(r.id(o.values))
	}
	if err != nil {
		return r.fail(o, "create", err)
	}
	return r.readBack(ctx, o)
}

func (r *resource) onUpdate(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	o := r.open(d, meta)
	if r.update != nil {
		err := r.update(ctx, o)
		// A database can be renamed and closed at once, and what it holds has nothing to do about the name.
		_, closed := errors.AsType[*postgres.ClosedError](err)
		if err != nil && (!closed || !d.HasChange("database") || d.HasChangeExcept("database")) {
			return r.fail(o, "update", err)
		}
	}
	sessionOf(meta).renames.record(r.kind, o)
	d.SetId(r.id(o.values))
	return r.readBack(ctx, o)
}

// readBack only warns of a failure: the write has succeeded, and an error would taint the object.
func (r *resource) readBack(ctx context.Context, o *object) diag.Diagnostics {
	if r.complete {
		return o.diags
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readBackTimeout)
	defer cancel()
	if err := r.read(ctx, o); err != nil {
		o.warn(fmt.Sprintf("Cannot read %s %s back", r.kind, o.data.Id()), fmt.Sprintf("The change was made, and the next plan will read it: %v", err))
	}
	o.data.SetId(r.id(o.values))
	return o.diags
}

func (r *resource) onRead(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	o := r.open(d, meta)
	r.fillDefaults(o)
	err := r.read(ctx, o)
	closed, isClosed := errors.AsType[*postgres.ClosedError](err)
	switch {
	case isClosed:
		o.warn(fmt.Sprintf("Database %s is closed to connections", closed.Database),
			"What it holds cannot be read, and keeps its last known state until allow_connections is true again.")
	case errors.Is(err, connect.ErrUnknown):
		o.warn("Resources keep their last known state", err.Error())
	case errors.Is(err, postgres.ErrNotFound):
		d.SetId("")
	case err != nil:
		return r.fail(o, "read", err)
	case r.shortID != nil && d.Id() == r.shortID(o.values):
	default:
		d.SetId(r.id(o.values))
	}
	return o.diags
}

// fillDefaults covers attributes that the state lacks, after an import or from another provider. They would plan an update.
func (r *resource) fillDefaults(o *object) {
	state := o.data.GetRawState()
	for key, attribute := range r.schema {
		if attribute.Default != nil && rawAttribute(state, key).IsNull() {
			o.set(attributes{key: attribute.Default})
		}
	}
}

func (r *resource) onDelete(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	o := r.open(d, meta)
	r.fillDefaults(o)
	sessionOf(meta).renames.apply(o, r.names)
	if r.adopts != adoptNever {
		gate := sessionOf(meta).adoptions.gate(r, o.values)
		gate.Lock()
		defer gate.Unlock()
		if gate.adopted {
			return nil
		}
	}
	if err := r.delete(ctx, o); err != nil && !errors.Is(err, postgres.ErrNotFound) {
		return r.fail(o, "drop", err)
	}
	return o.diags
}

func (r *resource) onImport(_ context.Context, d *schema.ResourceData, meta any) ([]*schema.ResourceData, error) {
	found, err := r.importer(d.Id())
	if err != nil {
		return nil, err
	}
	o := newObject(d, meta)
	if o.set(found); o.diags.HasError() {
		return nil, errors.New(o.diags[0].Summary)
	}
	return []*schema.ResourceData{d}, nil
}
