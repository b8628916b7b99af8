package resource

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
)

// Two instances can manage one object: a deposed instance and its replacement, or the old and the new address of a resource. An apply does not call
// the provider for unchanged instances, and runs a destroy and a create in any order. So only the plan can keep one instance's destroy from
// dropping the object that the other instance manages.

// instanceClaim says what the plan does with one instance of an object.
type instanceClaim struct {
	instanceKey
	fate fate
	// loses lists what a destroy would lose. It may ask the server, so it is called only for an object that is also created.
	loses func() []string
}

type fate uint8

const (
	kept fate = iota
	created
	destroyed
)

func (c instanceClaim) Scope() string { return c.kind + " " + c.id }

func (c instanceClaim) Conflict(other instanceClaim) string {
	if other.fate == destroyed {
		c, other = other, c
	}
	switch {
	case c.fate != destroyed:
	case other.fate == kept:
		return fmt.Sprintf("Two instances stand for %s, and destroying one would drop it for both. Have Terraform forget the old one, with a "+
			"removed block or with terraform state rm. For a deposed instance that forgets its successor too, which you then import.", c.Scope())
	case other.fate == created:
		if lost := c.loses(); len(lost) > 0 {
			return fmt.Sprintf("The plan destroys %s at one address and creates it at another, which would lose %s. To keep it, add a moved block. "+
				"To start afresh, apply the destroy first.", c.Scope(), sqltext.SomeOf(lost))
		}
	}
	return ""
}

// claimKept claims the object of an instance that stays, under the same name.
func (d *Definition[M]) claimKept() schema.CustomizeDiffFunc {
	if d.Shared {
		return customdiff.All()
	}
	keepsID := customdiff.Holds("its ID stays", func(_ context.Context, plan *customdiff.Values, s *Session) (bool, error) {
		database := s.Server().Database
		return d.idIn(attribute.InPlan(plan, customdiff.Planned), database) == d.idIn(attribute.InPlan(plan, customdiff.Prior), database), nil
	})
	return customdiff.When(customdiff.Not(customdiff.Or(customdiff.Creating(), customdiff.Replacing())), customdiff.Or(customdiff.Not(customdiff.Changed()), keepsID)).
		Then(customdiff.Claim("", customdiff.From(func(_ context.Context, plan *customdiff.Values, _ *Session) ([]instanceClaim, error) {
			return []instanceClaim{{instanceKey: instanceKey{d.Kind, customdiff.Get[string](plan, customdiff.Prior("id"))}}}, nil
		})))
}

// claim records what the plan does with an instance. A preview calls it, because only a preview sees a destroy.
func (d *Definition[M]) claim(ctx context.Context, id string, fate fate, loses func() []string) diag.Diagnostics {
	if conflict := customdiff.AddClaim(ctx, instanceClaim{instanceKey{d.Kind, id}, fate, loses}); conflict != "" && !d.Shared {
		return diag.Errorf("%s", conflict)
	}
	return nil
}

// hasOtherInstance reports whether the plan keeps or destroys an instance of the object.
func (d *Definition[M]) hasOtherInstance(ctx context.Context, id string) bool {
	claims := customdiff.Claimed[instanceClaim](ctx, instanceClaim{instanceKey: instanceKey{d.Kind, id}}.Scope())
	return slices.ContainsFunc(claims, func(c instanceClaim) bool { return c.fate != created })
}

// revocations describes the privileges that have been revoked from PUBLIC on the object, and that a new object would grant again.
func (d *Definition[M]) revocations(ctx context.Context, c *Call, stored M) []string {
	if d.Succession == nil {
		return nil
	}
	if old, err := d.Succession.Read(ctx, c.Reader, stored); err != nil || !old.IsClosed() {
		return nil
	}
	return []string{"the limits on what PUBLIC gets from it"}
}
