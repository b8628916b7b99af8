package acctest

import (
	"regexp"
	"strconv"
	"strings"
)

// Diagnostic is an error or a warning, as Terraform printed it.
type Diagnostic struct {
	Summary string
	Detail  string // on one line
	Address string // of the resource, if any
	Line    int    // that it points at, or 0
	Source  string // the text of that line
	Text    string // all of it
}

// Errors returns the errors printed.
func (r *Result) Errors() []Diagnostic { return diagnostics(r.Stdout+"\n"+r.Stderr, "Error: ") }

// Warnings returns the warnings printed, other than the one about development overrides.
func (r *Result) Warnings() []Diagnostic { return diagnostics(r.Stdout+"\n"+r.Stderr, "Warning: ") }

var (
	// A diagnostic has no end mark: it runs up to the next one, or to Terraform's next message.
	sectionStart = regexp.MustCompile(`(?m)^(Error: |Warning: |─|-{20}|(Terraform|OpenTofu) (used|will|planned|has) |No changes\.|` +
		`Note: |Changes to Outputs:|(Apply|Destroy) complete!|Planning failed\.|\S+: (Refreshing|Reading|Creating|Modifying|Destroying|Importing))`)
	addressLine = regexp.MustCompile(`(?m)^  with (.*),$`)
	sourceLines = regexp.MustCompile(`(?m)^  on \S+ line (\d+).*\n *\d+: ?(.*)(\n +\S.*)*`)
)

func diagnostics(printed, prefix string) []Diagnostic {
	var found []Diagnostic
	starts := append(sectionStart.FindAllStringIndex(printed, -1), []int{len(printed)})
	for i := range len(starts) - 1 {
		text, ok := strings.CutPrefix(printed[starts[i][0]:starts[i+1][0]], prefix)
		if !ok || strings.HasPrefix(text, "Provider development overrides") {
			continue
		}
		summary, body, _ := strings.Cut(text, "\n")
		d := Diagnostic{Summary: summary, Text: text}
		if match := addressLine.FindStringSubmatch(body); match != nil {
			d.Address = match[1]
		}
		if match := sourceLines.FindStringSubmatch(body); match != nil {
			d.Line, _ = strconv.Atoi(match[1])
			d.Source = strings.TrimSpace(match[2])
		}
		d.Detail = unwrap(addressLine.ReplaceAllString(sourceLines.ReplaceAllString(body, ""), ""))
		found = append(found, d)
	}
	return found
}
