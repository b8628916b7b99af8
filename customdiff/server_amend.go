package customdiff

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/protocol"
)

// amend makes the edits to an existing resource's plan that no rule may see: a later one would take the unknown
// reference of a restored child for a change, and the SDK takes a new ID for a replacement.
func (r servedResource) amend(c *call, req *tfprotov5.PlanResourceChangeRequest, resp *tfprotov5.PlanResourceChangeResponse) error {
	if len(c.blamed) == 0 && (len(resp.RequiresReplace) > 0 || len(c.restored) == 0 && c.id == nil) {
		return nil
	}
	priorState, errPrior := r.decode(req.PriorState)
	plannedState, errPlanned := r.decode(resp.PlannedState)
	if err := cmp.Or(errPrior, errPlanned); err != nil {
		return err
	}
	prior, planned := priorState.AsValueMap(), plannedState.AsValueMap()
	for _, d := range c.blamed {
		name := d.reference.Steps[0]
		planned[name] = protocol.Blank(planned[name], d.reference.Steps[1:])
		resp.RequiresReplace = append(resp.RequiresReplace, protocol.AttributePath(cty.GetAttrPath(name)))
		c.warnOf(d, "Its replacement takes this %s with it, so that is replaced too.", req.TypeName)
	}
	if len(c.blamed) == 0 {
		c.restore(prior, planned, req.TypeName)
		c.planID(prior, planned)
	}
	var err error
	resp.PlannedState, err = r.encode(planned)
	return err
}

func (c *call) restore(prior, planned map[string]cty.Value, typeName string) {
	for _, d := range c.restored {
		name := d.reference.Steps[0]
		c.stamp.Restoring = append(c.stamp.Restoring, name)
		if d.parent.Created && !d.parent.Applied && !protocol.MayComeToNothing(prior, planned) {
			continue
		}
		if !d.parent.Applied && !d.parent.Created {
			c.warnOf(d, "This %s stays, and is updated in place to refer to the new one.", typeName)
		}
		// During the apply an unknown only serves to have Update called, and would contradict a plan that had none.
		if planned[name].RawEquals(prior[name]) && (!d.parent.Applied || maps.EqualFunc(prior, planned, cty.Value.RawEquals)) {
			planned[name] = protocol.Blank(planned[name], d.reference.Steps[1:])
			c.stamp.Blanked = append(c.stamp.Blanked, name)
		}
	}
}

func (c *call) planID(prior, planned map[string]cty.Value) {
	if c.id == nil {
		return
	}
	// The ID changes only if Update runs, and changes that are all unknown may come to nothing.
	id := prior["id"]
	for name, v := range planned {
		if changed := !v.RawEquals(prior[name]); changed && v.IsWhollyKnown() {
			id = *c.id
			break
		} else if changed {
			id = cty.UnknownVal(cty.String)
		}
	}
	planned["id"] = id
}

// warnOf gives all the children of a parent one summary, so that Terraform folds their warnings.
func (c *call) warnOf(d dependency, format, typeName string) {
	c.warn(cty.GetAttrPath(d.reference.Steps[0]),
		fmt.Sprintf("Replacing %s %s affects what depends on it", d.kind, d.parent.ID), fmt.Sprintf(format, typeName))
}
