package acctest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// Result is what a Terraform command printed. Its checks ignore how text is wrapped and spaced.
type Result struct {
	ExitCode       int
	Stdout, Stderr string

	t       *testing.T
	command string
}

// Text returns all that was printed.
func (r *Result) Text() string { return r.Stdout + r.Stderr }

// Contains reports whether text was printed.
func (r *Result) Contains(text string) bool { return contains(r.Text(), text) }

func contains(printed, text string) bool { return strings.Contains(unwrap(printed), unwrap(text)) }

func unwrap(text string) string { return strings.Join(strings.Fields(text), " ") }

func (r *Result) fatalf(format string, args ...any) {
	r.t.Helper()
	r.t.Fatalf("%s: %s\n%s", r.command, fmt.Sprintf(format, args...), r.Text())
}

// ExpectSuccess checks that the command succeeded.
func (r *Result) ExpectSuccess() *Result {
	r.t.Helper()
	if r.ExitCode != 0 {
		r.fatalf("exit code %d", r.ExitCode)
	}
	return r
}

// ExpectText checks that each text was printed.
func (r *Result) ExpectText(texts ...string) *Result {
	r.t.Helper()
	for _, text := range texts {
		if !r.Contains(text) {
			r.fatalf("%q was not printed", text)
		}
	}
	return r
}

// ExpectNoText checks that none of the texts was printed.
func (r *Result) ExpectNoText(texts ...string) *Result {
	r.t.Helper()
	for _, text := range texts {
		if r.Contains(text) {
			r.fatalf("%q was printed", text)
		}
	}
	return r
}

// ExpectError checks that the command failed, without a crash, and that each text is in an error,
// which includes the source lines that it quotes.
func (r *Result) ExpectError(texts ...string) *Result {
	r.t.Helper()
	if r.ExitCode == 0 || len(r.Errors()) == 0 {
		r.fatalf("want an error")
	}
	r.ExpectNoText("Stack trace from the", "Provider produced in")
	return r.expectIn(r.Errors(), "error", texts)
}

// ExpectErrorAt checks that one error points at a line that contains source, and has all the texts
// in its own message.
func (r *Result) ExpectErrorAt(source string, texts ...string) *Result {
	r.t.Helper()
	if !slices.ContainsFunc(r.Errors(), func(d Diagnostic) bool {
		lacks := func(text string) bool { return !contains(d.Summary+" "+d.Detail, text) }
		return d.Line > 0 && contains(d.Source, source) && !slices.ContainsFunc(texts, lacks)
	}) {
		r.fatalf("no error on a line with %q says %q", source, texts)
	}
	return r
}

// ExpectWarning checks that there is a warning, and that each text is in one. Terraform prints only
// the first of the warnings that share a summary.
func (r *Result) ExpectWarning(texts ...string) *Result {
	r.t.Helper()
	if len(r.Warnings()) == 0 {
		r.fatalf("want a warning")
	}
	return r.expectIn(r.Warnings(), "warning", texts)
}

// ExpectNoWarnings checks that there is no warning.
func (r *Result) ExpectNoWarnings() *Result {
	r.t.Helper()
	if len(r.Warnings()) > 0 {
		r.fatalf("want no warnings")
	}
	return r
}

func (r *Result) expectIn(diagnostics []Diagnostic, kind string, texts []string) *Result {
	r.t.Helper()
	for _, text := range texts {
		if !slices.ContainsFunc(diagnostics, func(d Diagnostic) bool { return contains(d.Text, text) }) {
			r.fatalf("no %s says %q", kind, text)
		}
	}
	return r
}
