package customdiff

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/ledger"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/protocol"
)

// call is what the rules and the server tell each other during one PlanResourceChange.
type call struct {
	ledger   *ledger.Ledger
	resource servedResource
	kinds    map[string]int

	// destroying is set when the rules run for a destroy, and rehearsal when they run only to build a preview.
	destroying, rehearsal bool

	// ruled is set once anything of this package has run, and opened once a rule has read the plan.
	ruled, opened bool

	postponed [lastStage + 1][]func() error
	fired     []string
	err       error

	warnings  []*tfprotov5.Diagnostic
	stamp     ledger.Stamp
	successor []string
	id        *cty.Value
	// blamed are the replaced parents that replace this resource, and restored those that update it.
	blamed, restored []dependency
	// renamed is filled on demand, so that all of a plan's rules see the same names.
	renamed renamedReferences

	// previewsDue has the positions of the Preview rules whose conditions hold, and previewed what their functions said.
	previewsDue []int
	previewed   []*tfprotov5.Diagnostic
}

// dependency is a reference to a parent that is being replaced.
type dependency struct {
	reference attr.Route
	kind      string
	parent    ledger.Replacement
}

type callKey struct{}

func callFrom(ctx context.Context) *call {
	c, _ := ctx.Value(callKey{}).(*call)
	return c
}

func (c *call) warn(path cty.Path, summary, detail string) {
	repeated := slices.ContainsFunc(c.warnings, func(w *tfprotov5.Diagnostic) bool {
		return w.Summary == summary && w.Detail == detail && w.Attribute.Equal(protocol.AttributePath(path))
	})
	if !repeated {
		c.warnings = append(c.warnings, &tfprotov5.Diagnostic{
			Severity: tfprotov5.DiagnosticSeverityWarning, Summary: summary, Detail: detail, Attribute: protocol.AttributePath(path),
		})
	}
}

// serve wraps a resource's rules, to run the late ones last and to keep the error that the SDK will flatten to text.
func serve(rules *node) *node {
	return &node{members: []*node{rules}, combine: applyAll, apply: func(p *plan, outer enclosing) error {
		c := callFrom(p.ctx)
		c.ruled = !rules.foreign
		err := rules.apply(p, outer)
		if c.opened {
			err = cmp.Or(err, p.open(), p.Settle())
		}
		c.err = c.runPostponed(err)
		if len(c.resource.previews) > 0 && p.open() == nil {
			p.DropUnknownOriginals()
		}
		return c.err
	}}
}
