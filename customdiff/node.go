package customdiff

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// node is what stands behind each CustomizeDiffFunc that this package builds. Seeing through the function lets rules
// share one reading of the plan, and lets the server find the rules that a destroy must run without running any other.
type node struct {
	apply func(*plan) error
	// check reports misuse and changes nothing. It is nil for a function from elsewhere.
	check func(*plan) error
	// guards are the PreventDestroy rules at or under this node.
	guards []*node
	// kinds are the Parent rules at or under this node, each with the length of its identity.
	kinds map[string]int
	// served marks the node that NewServer puts around a resource's rules.
	served bool
}

func (n *node) run(ctx context.Context, d *schema.ResourceDiff, meta any) error {
	if asked, ok := meta.(**node); ok {
		*asked = n
		return nil
	}
	return n.apply(&plan{ctx: ctx, d: d, meta: meta})
}

// nodeOf returns the node behind f, or one that calls f if it comes from elsewhere.
func nodeOf(f schema.CustomizeDiffFunc) *node {
	if f == nil {
		return &node{apply: func(*plan) error { return misuse("a list of rules", errors.New("one of them is nil; remove it")) }}
	}
	// All values of one method share their code pointer.
	var found *node
	if reflect.ValueOf(f).Pointer() == reflect.ValueOf(found.run).Pointer() && f(context.Background(), nil, &found) == nil {
		return found
	}
	return &node{apply: func(p *plan) error { return p.runForeign(f) }}
}

// newNode builds a rule from bind, which checks it against the schema and returns the work to do.
// Binding on every plan is what finds a typo in a rule that does not fire.
func newNode(name string, bind func(*scope) (func() error, error)) *node {
	prepare := func(p *plan) (func() error, error) {
		if err := p.open(); err != nil {
			return nil, misuse(name, err)
		}
		work, err := bind(&p.root)
		if err != nil {
			return nil, misuse(name, err)
		}
		return work, nil
	}
	return &node{
		check: func(p *plan) error {
			_, err := prepare(p)
			return err
		},
		apply: func(p *plan) error {
			work, err := prepare(p)
			if err != nil {
				return err
			}
			return work()
		},
	}
}

func misuse(rule string, err error) error {
	return fmt.Errorf("bug in the provider: customdiff: %s: %w", rule, err)
}

var (
	errNoServer = errors.New("it needs the provider to be served through customdiff.NewServer")
	errNilFunc  = errors.New("its function is nil; pass one")
)

// describeCall writes a call as its author did, for logs and messages.
func describeCall(name string, arguments ...string) string {
	quoted := make([]string, len(arguments))
	for i, argument := range arguments {
		quoted[i] = strconv.Quote(argument)
	}
	return name + "(" + strings.Join(quoted, ", ") + ")"
}
