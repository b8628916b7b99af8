package customdiff

import (
	"context"
	"errors"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

// call is what the rules and the server tell each other during one PlanResourceChange.
type call struct {
	ledger *ledger
	guards []*node
	kinds  map[string]int

	// late runs after the other rules, and last after that.
	late, last []func() error
	fired      []string
	err        error

	warnings  []*tfprotov5.Diagnostic
	stamp     stamp
	successor []string
	id        *cty.Value
	// blamed are the replaced parents that replace this resource, and restored those that update it.
	blamed, restored []dependency
}

// dependency is a reference to a parent that is being replaced.
type dependency struct {
	reference route
	kind      string
	parent    replacement
}

type callKey struct{}

func callFrom(ctx context.Context) *call {
	c, _ := ctx.Value(callKey{}).(*call)
	return c
}

func (c *call) warn(path cty.Path, summary, detail string) {
	repeated := slices.ContainsFunc(c.warnings, func(w *tfprotov5.Diagnostic) bool {
		return w.Summary == summary && w.Detail == detail && w.Attribute.Equal(attributePath(path))
	})
	if !repeated {
		c.warnings = append(c.warnings, &tfprotov5.Diagnostic{
			Severity: tfprotov5.DiagnosticSeverityWarning, Summary: summary, Detail: detail, Attribute: attributePath(path),
		})
	}
}

// serve wraps a resource's rules, to run the late ones last and to keep the error that the SDK will flatten to text.
func serve(rules *node) *node {
	return &node{served: true, guards: rules.guards, kinds: rules.kinds, apply: func(p *plan) error {
		err := rules.apply(p)
		c := callFrom(p.ctx)
		if c == nil {
			return err
		}
		for _, work := range slices.Concat(c.late, c.last) {
			if lateErr := work(); lateErr != nil {
				err = errors.Join(err, lateErr)
			}
		}
		c.err = err
		return err
	}}
}
