// Command bench times this provider, cyrilgdn/postgresql and a provider that does nothing, through
// Terraform, against a server of their own with TLS and SCRAM. It prints a Markdown table.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/workspace"
)

// choices are the command line's.
type choices struct {
	scenarios, providers, phases []string
	sizes                        []int
	delays                       []time.Duration
	only                         []string
	plans                        int
}

func main() {
	if binary := os.Getenv(meteredBinary); binary != "" {
		os.Exit(meter(binary))
	}
	c := choices{
		scenarios: []string{"estate"},
		providers: []string{ours, incumbent, idle},
		phases:    []string{apply, plan, importing, query, destroy},
		delays:    []time.Duration{0, 20 * time.Millisecond},
	}
	names := slices.Sorted(maps.Keys(scenarios()))
	listFlag(&c.scenarios, "scenarios", "any of "+strings.Join(names, ", "), oneOf(names))
	listFlag(&c.providers, "providers", "whom to time; idle does nothing, and so shows Terraform's own cost", oneOf(c.providers))
	listFlag(&c.phases, "phases", "what to time; only the scenario types imports, and a query needs TEST_TERRAFORM=terraform=1.15", oneOf(c.phases))
	listFlag(&c.delays, "delays", "round-trip times to add", time.ParseDuration)
	listFlag(&c.sizes, "sizes", "sizes in place of each scenario's own, such as the estate's 10,100,1000 resources", positive)
	listFlag(&c.only, "only", "run only the workloads whose name contains one of these, such as grant", func(s string) (string, error) { return s, nil })
	flag.IntVar(&c.plans, "plans", 3, "how many plans to take the median of")
	flag.Parse()
	workspace.Main(c.run)
}

func listFlag[T any](list *[]T, name, usage string, parse func(string) (T, error)) {
	if len(*list) > 0 {
		usage += " (default " + strings.ReplaceAll(strings.Trim(fmt.Sprint(*list), "[]"), " ", ",") + ")"
	}
	flag.Func(name, "comma-separated `list`: "+usage, func(text string) error {
		*list = nil
		for item := range strings.SplitSeq(text, ",") {
			value, err := parse(strings.TrimSpace(item))
			if err != nil {
				return err
			}
			*list = append(*list, value)
		}
		return nil
	})
}

func oneOf(names []string) func(string) (string, error) {
	return func(name string) (string, error) {
		if !slices.Contains(names, name) {
			return "", fmt.Errorf("choose from %s", strings.Join(names, ", "))
		}
		return name, nil
	}
}

func positive(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return 0, fmt.Errorf("%q is not a positive number", text)
	}
	return n, nil
}

func (c *choices) workloads() []workload {
	var chosen []workload
	for _, name := range c.scenarios {
		s := scenarios()[name]
		if c.sizes != nil {
			s.sizes = c.sizes
		}
		for _, size := range s.sizes {
			chosen = append(chosen, s.workloads(size)...)
		}
	}
	return slices.DeleteFunc(chosen, func(w workload) bool {
		return c.only != nil && !slices.ContainsFunc(c.only, func(part string) bool { return strings.Contains(w.name, part) })
	})
}

func (c *choices) run(ctx context.Context, terraform toolchain.Terraform, dir string) error {
	workloads := c.workloads()
	if len(workloads) == 0 {
		return errors.New("no workload of these scenarios matches -only")
	}
	b, err := newBench(ctx, terraform, dir, c)
	if err != nil {
		return err
	}
	var results table
	for _, w := range workloads {
		for _, delay := range c.delays {
			for _, provider := range c.providers {
				if provider == incumbent && w.oursAlone {
					continue
				}
				log.Printf("%s, %s round trip, %s", w.name, delay, provider)
				samples, err := b.trial(ctx, w, delay, provider)
				results = append(results, samples...)
				if err != nil {
					results.print(os.Stdout)
					return err
				}
			}
		}
	}
	fmt.Printf("\n%s and PostgreSQL %s over TLS and SCRAM, on %d cores (%s/%s). A plan is the median of %d.\n",
		terraform, b.postgres.Version, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, max(c.plans, 1))
	results.print(os.Stdout)
	if slices.ContainsFunc(results, func(s sample) bool { return s.provider != incumbent && s.failure != "" }) {
		return errors.New("a run failed: see the notes")
	}
	return nil
}
