package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
)

// row identifies a line of the table.
type row struct {
	workload string
	delay    time.Duration
	phase    string
}

// sample is one provider's figures for one row.
type sample struct {
	row

	provider           string
	wall, cpu          time.Duration
	memory             int64
	logins, statements int
	reruns             int
	failure            string
}

type table []sample

func (t table) print(to io.Writer) {
	var rows []row
	for _, s := range t {
		if !slices.Contains(rows, s.row) {
			rows = append(rows, s.row)
		}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Pairs are ours / %[1]s. CPU and memory are the provider's alone.\n\n"+
		"| Workload\t| Round trip\t| Phase\t| Ours, s\t| %[1]s, s\t| Ratio\t| Idle provider, s\t| Logins\t| Statements\t| CPU, s\t| Peak memory, MB\t|\n%s|\n",
		toolchain.IncumbentVersion, strings.Repeat("| ---\t", 11))
	for _, r := range rows {
		fmt.Fprintf(&text, "| %s\t|\n", strings.Join(t.cells(r), "\t| "))
	}
	for _, s := range t {
		where := fmt.Sprintf("%s, %s, %s, %s", s.workload, s.delay, s.phase, s.provider)
		if s.failure != "" {
			fmt.Fprintf(&text, "\n- %s: failed: %s", where, s.failure)
		} else if s.reruns > 0 {
			fmt.Fprintf(&text, "\n- %s: failed with %q and took %d runs. The figures (*) are for the first run alone.", where, collision, s.reruns+1)
		}
	}
	aligned := tabwriter.NewWriter(to, 0, 0, 1, ' ', 0)
	_, _ = fmt.Fprintln(aligned, text.String())
	_ = aligned.Flush()
}

func (t table) cells(r row) []string {
	find := func(provider string) *sample {
		if i := slices.IndexFunc(t, func(s sample) bool { return s.row == r && s.provider == provider }); i >= 0 {
			return &t[i]
		}
		return nil
	}
	a, b := find(ours), find(incumbent)
	ratio := "-"
	if a != nil && b != nil && a.failure == "" && b.failure == "" {
		ratio = fmt.Sprintf("%.1fx", b.wall.Seconds()/a.wall.Seconds())
	}
	pair := func(figure func(*sample) string) string {
		return strings.ReplaceAll(a.show(figure)+" / "+b.show(figure), "failed", "-")
	}
	return []string{
		r.workload, r.delay.String(), r.phase, a.show(seconds), b.show(seconds), ratio, find(idle).show(seconds),
		pair(func(s *sample) string { return fmt.Sprint(s.logins) }),
		pair(func(s *sample) string { return fmt.Sprint(s.statements) }),
		pair(func(s *sample) string { return fmt.Sprintf("%.2f", s.cpu.Seconds()) }),
		pair(func(s *sample) string { return fmt.Sprint(s.memory / 1e6) }),
	}
}

func (s *sample) show(figure func(*sample) string) string {
	switch {
	case s == nil:
		return "-"
	case s.failure != "":
		return "failed"
	default:
		return figure(s)
	}
}

func seconds(s *sample) string {
	return fmt.Sprintf("%.2f%s", s.wall.Seconds(), strings.Repeat("*", min(s.reruns, 1)))
}
