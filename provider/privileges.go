package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

// What postgresql_grant and postgresql_default_privileges share: both are a postgres.Grant.

// grantOf reads one of the two resources' attributes.
type grantOf func(values) postgres.Grant

func granteeAttribute() *schema.Schema {
	return requiredText("The role that holds the privileges, or `public` for every role.")
}

func objectTypeAttribute(types ...postgres.ObjectType) *schema.Schema {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = string(t)
	}
	attribute := forceNew(requiredText("One of `" + strings.Join(names, "`, `") + "`."))
	attribute.ValidateFunc = validation.StringInSlice(names, false)
	return attribute
}

// privilegesAttribute passes over another spelling of what the state lists in the server's own, as it does after an import.
func privilegesAttribute(server live) *schema.Schema {
	attribute := required(textSet("The privileges, in any case, or `ALL`. `[]` means none."))
	return server.decides(attribute, func(_ context.Context, c comparison) (bool, error) {
		planned := c.planned.texts("privileges")
		misspelt := slices.ContainsFunc(planned, func(name string) bool { return postgres.ParsePrivilege(name) == 0 })
		meant := objectType(c.prior).Expand(postgres.ParsePrivileges(planned), c.client.KnownMajor()).Names()
		return !misspelt && slices.Equal(slices.Sorted(slices.Values(meant)), slices.Sorted(slices.Values(c.prior.texts("privileges")))), nil
	})
}

func plannedAccess(v values) postgres.Access {
	return postgres.NewAccess(postgres.ParsePrivileges(v.texts("privileges")), v.flag("with_grant_option"))
}

func driftAttribute() *schema.Schema {
	return computedText("Empty, unless the server differs in a way that `privileges` cannot show: on only some of the objects, say. Then it names one, and the plan repairs them.")
}

func (grant grantOf) create(ctx context.Context, o *object) error {
	o.set(attributes{"drift": ""})
	return o.client.ChangeGrant(ctx, nil, new(grant(o.values)))
}

// update finds what the old grant gave under the new names, which differ only after a rename.
func (grant grantOf) update(ctx context.Context, o *object) error {
	from, to := grant(o.prior()), grant(o.values)
	from.Role, from.Database, from.Schema, from.Creator = to.Role, to.Database, to.Schema, to.Creator
	o.set(attributes{"drift": ""})
	return o.client.ChangeGrant(ctx, &from, &to)
}

func (grant grantOf) delete(ctx context.Context, o *object) error {
	return o.client.ChangeGrant(ctx, new(grant(o.values)), nil)
}

// read shows drift in privileges and with_grant_option only if they then describe every object. Otherwise the next
// refresh would compare the server with one object's privileges, and could take a broken grant for the configured one.
func (grant grantOf) read(ctx context.Context, o *object) error {
	g := grant(o.values)
	state, err := o.client.ReadGrant(ctx, g)
	if err != nil {
		return err
	}
	drift, held := "", state.Held
	switch {
	case len(state.Missing) > 0:
		drift = "missing: " + strings.Join(state.Missing, ", ")
		o.warn(fmt.Sprintf("A grant to %s names a %s that does not exist: %s", g.Role, g.Type, strings.Join(state.Missing, ", ")),
			"Applying the grant fails until it is created, or removed from the grant.")
	case state.Differing == 0:
	case g.Creator != "" && held.Held == 0:
		return fmt.Errorf("the entry for these default privileges %w", postgres.ErrNotFound)
	case g.Exclusive && state.Uniform && (held.Grantable == 0 || held.Grantable == held.Held):
		if held.Held != g.Type.Expand(g.Access.Held, o.client.KnownMajor()) {
			o.set(attributes{"privileges": held.Held.Names()})
		}
		if held.Held != 0 {
			o.set(attributes{"with_grant_option": held.Grantable != 0})
		}
	case state.Differing == 1:
		drift = fmt.Sprintf("%s has %s", state.Example, held)
	default:
		drift = fmt.Sprintf("%s has %s, and %d more differ", state.Example, held, state.Differing-1)
	}
	o.set(attributes{"drift": drift})
	return nil
}
