package protocol

import (
	"cmp"
	"errors"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
)

// Diagnostics splits joined errors, and finds each one's path through any wrapping.
func Diagnostics(prefix string, err error) (found []*tfprotov5.Diagnostic) {
	text := err.Error()
	if join, ok := err.(interface{ Unwrap() []error }); ok && errors.Join(join.Unwrap()...).Error() == text {
		for _, part := range join.Unwrap() {
			found = append(found, Diagnostics(prefix, part)...)
		}
		return found
	}
	if inner := errors.Unwrap(err); inner != nil {
		if context, ok := strings.CutSuffix(text, inner.Error()); ok {
			return Diagnostics(prefix+context, inner)
		}
	}
	var located cty.PathError
	errors.As(err, &located)
	return []*tfprotov5.Diagnostic{{
		Severity:  tfprotov5.DiagnosticSeverityError,
		Summary:   cmp.Or(prefix+text, "A plan rule failed without a message"),
		Attribute: AttributePath(located.Path),
	}}
}

// FromSDK converts the SDK's diagnostics.
func FromSDK(diags diag.Diagnostics) (converted []*tfprotov5.Diagnostic) {
	for _, d := range diags {
		severity := tfprotov5.DiagnosticSeverityError
		if d.Severity == diag.Warning {
			severity = tfprotov5.DiagnosticSeverityWarning
		}
		converted = append(converted, &tfprotov5.Diagnostic{Severity: severity, Summary: d.Summary, Detail: d.Detail, Attribute: AttributePath(d.AttributePath)})
	}
	return converted
}

// IsError tells an error from a warning.
func IsError(d *tfprotov5.Diagnostic) bool { return d.Severity == tfprotov5.DiagnosticSeverityError }

// AttributePath ends at the first step that Terraform cannot look up, which is an element of a set.
func AttributePath(path cty.Path) *tftypes.AttributePath {
	if len(path) == 0 {
		return nil
	}
	converted := tftypes.NewAttributePath()
	for _, step := range path {
		switch step := step.(type) {
		case cty.GetAttrStep:
			converted = converted.WithAttributeName(step.Name)
		case cty.IndexStep:
			switch key := step.Key; {
			case key.IsNull() || !key.IsKnown():
				return converted
			case key.Type() == cty.String:
				converted = converted.WithElementKeyString(key.AsString())
			case key.Type() == cty.Number:
				index, _ := key.AsBigFloat().Int64()
				converted = converted.WithElementKeyInt(int(index))
			default:
				return converted
			}
		}
	}
	return converted
}
