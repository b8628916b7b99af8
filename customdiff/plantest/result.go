package plantest

import (
	"errors"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// An Action is what a plan does to a resource.
type Action string

// The actions. Failed is for a plan that has errors.
const (
	NoOp    Action = "no-op"
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
	Failed  Action = "failed"
)

// A Result is the plan for one resource.
type Result struct {
	Action Action
	// ReplacePaths are the dotted keys that Terraform marks "forces replacement", in order.
	ReplacePaths []string
	// Planned is the state after the plan, without its nulls. Whole numbers are ints, and lists and sets are []any.
	Planned          Values
	Errors, Warnings []Diagnostic
	// Dropped are the warnings of a replacement's second call, which Terraform does not show. They include those of a
	// preview under [Case.Replace].
	Dropped []Diagnostic
}

// A Diagnostic is an error or a warning.
type Diagnostic struct {
	// Path is the dotted key whose line Terraform shows, or "" for the resource's.
	Path            string
	Summary, Detail string
}

// String gives the action and what forces it, then a line for each diagnostic.
func (r Result) String() string {
	text := string(r.Action)
	if len(r.ReplacePaths) > 0 {
		text += " (" + strings.Join(r.ReplacePaths, ", ") + ")"
	}
	for _, d := range r.Errors {
		text += "\nError: " + d.String()
	}
	for _, d := range r.Warnings {
		text += "\nWarning: " + d.String()
	}
	return text
}

// String gives the summary and the detail.
func (d Diagnostic) String() string {
	if d.Detail == "" {
		return d.Summary
	}
	return d.Summary + ": " + d.Detail
}

// report files diagnostics, and says whether the plan can go on.
func (r *Result) report(diagnostics []*tfprotov5.Diagnostic) bool {
	for _, d := range diagnostics {
		_, key := pathOf(d.Attribute)
		if found := (Diagnostic{key, d.Summary, d.Detail}); d.Severity == tfprotov5.DiagnosticSeverityError {
			r.Action, r.ReplacePaths, r.Errors = Failed, nil, append(r.Errors, found)
		} else {
			r.Warnings = append(r.Warnings, found)
		}
	}
	return r.Action != Failed
}

func pathOf(attribute *tftypes.AttributePath) (path cty.Path, key string) {
	var steps []string
	for _, step := range attribute.Steps() {
		switch step := step.(type) {
		case tftypes.AttributeName:
			path, steps = path.GetAttr(string(step)), append(steps, string(step))
		case tftypes.ElementKeyString:
			path, steps = path.IndexString(string(step)), append(steps, string(step))
		case tftypes.ElementKeyInt:
			path, steps = path.IndexInt(int(step)), append(steps, strconv.Itoa(int(step)))
		}
	}
	return path, strings.Join(steps, ".")
}

// err joins the errors of a plan that has failed.
func (r Result) err() (err error) {
	for _, d := range r.Errors {
		err = errors.Join(err, errors.New(d.String()))
	}
	return err
}
