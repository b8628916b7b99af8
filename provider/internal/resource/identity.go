package resource

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
)

// Identity declares a resource identity. It consists of names, and so changes with a rename.
type Identity struct {
	// Names are the resource's own string arguments that name the object. An import must give the names that a configuration must give.
	Names []string
	// Lists has the description of each further attribute, which is an optional list of strings.
	Lists map[string]string
	// Encode returns the values of Lists.
	Encode func(attribute.Values) map[string][]string
	// Decode returns the arguments that a read needs beside Names.
	Decode func(identity attribute.Values) (attribute.Map, error)
}

// IdentifiedBy is the identity that consists of some string arguments.
func IdentifiedBy(names ...string) Identity { return Identity{Names: names} }

func (d *Definition[M]) identitySchema() *schema.ResourceIdentity {
	attributes := map[string]*schema.Schema{}
	for _, key := range d.Identity.Names {
		required := d.Schema[key].Required
		attributes[key] = &schema.Schema{Type: schema.TypeString, RequiredForImport: required, OptionalForImport: !required, Description: "The resource's `" + key + "`."}
	}
	for key, description := range d.Identity.Lists {
		attributes[key] = &schema.Schema{Type: schema.TypeList, Elem: &schema.Schema{Type: schema.TypeString}, OptionalForImport: true, Description: description}
	}
	return &schema.ResourceIdentity{SchemaFunc: func() map[string]*schema.Schema { return attributes }}
}

// storingIdentity wraps a create, a read or an update, to store the identity of an object that stays in the state.
func (d *Definition[M]) storingIdentity(
	call func(context.Context, *schema.ResourceData, any) diag.Diagnostics,
) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return func(ctx context.Context, data *schema.ResourceData, meta any) diag.Diagnostics {
		diags := call(ctx, data, meta)
		if data.Id() == "" {
			return diags
		}
		return append(diags, diag.FromErr(d.storeIdentity(data))...)
	}
}

// storeIdentity writes only what has changed, so that an attribute that has never had a value stays null.
func (d *Definition[M]) storeIdentity(data *schema.ResourceData) error {
	identity, err := data.Identity()
	if err != nil {
		return err
	}
	values, stored := attribute.Of(data), attribute.InIdentity(identity)
	for _, key := range d.Identity.Names {
		if name := values.Text(key); name != stored.Text(key) {
			err = errors.Join(err, identity.Set(key, name))
		}
	}
	if d.Identity.Encode != nil {
		for key, list := range d.Identity.Encode(values) {
			if !slices.Equal(list, stored.Texts(key)) {
				err = errors.Join(err, identity.Set(key, list))
			}
		}
	}
	return err
}

// decodeIdentity returns the arguments that an import block's identity gives.
func (d *Definition[M]) decodeIdentity(data *schema.ResourceData) (found attribute.Map, _ error) {
	identity, err := data.Identity()
	if err != nil {
		return nil, err
	}
	given, found := attribute.InIdentity(identity), attribute.Map{}
	if d.Identity.Decode != nil {
		if found, err = d.Identity.Decode(given); err != nil {
			return nil, err
		}
	}
	for _, key := range d.Identity.Names {
		if name := given.Text(key); name != "" {
			found[key] = name
		} else if d.Schema[key].Required {
			return nil, errors.New("the identity needs " + key)
		}
	}
	return found, nil
}
