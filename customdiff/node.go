package customdiff

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// node is what stands behind each CustomizeDiffFunc that this package builds. Seeing through the function lets rules
// share one reading of the plan, and lets the server find the rules that a destroy must run without running any other.
type node struct {
	// apply checks the rule for misuse, and runs it unless the enclosing condition is false.
	apply func(*plan, enclosing) error

	// A group has members, and a function that runs them.
	members []*node
	combine combiner

	duty duty
	// A Parent rule has a kind, and an identity of some length.
	kind           string
	identityLength int
	// A Preview rule has a function, which the server calls.
	preview PreviewFunc

	// foreign marks a function from another package.
	foreign bool
}

func (n *node) run(ctx context.Context, d *schema.ResourceDiff, meta any) error {
	if asked, ok := meta.(**node); ok {
		*asked = n
		return nil
	}
	if c := callFrom(ctx); c != nil {
		c.ruled = true
	}
	return n.apply(&plan{ctx: ctx, d: d, meta: meta}, unconditional())
}

// nodeOf returns the node behind f, or one that calls f if it comes from elsewhere.
func nodeOf(f schema.CustomizeDiffFunc) *node {
	if f == nil {
		return &node{apply: func(*plan, enclosing) error {
			return misuse("a list of rules", errors.New("one of them is nil; remove it"))
		}}
	}
	// All values of one method share their code pointer.
	var found *node
	if reflect.ValueOf(f).Pointer() == reflect.ValueOf(found.run).Pointer() && f(context.Background(), nil, &found) == nil {
		return found
	}
	return &node{foreign: true, apply: func(p *plan, outer enclosing) error {
		if outer.truth != truth.Yes {
			return nil
		}
		return p.runForeign(f)
	}}
}

// newNode builds a rule from bind, which checks it against the schema and returns the work to do.
// Binding on every plan is what finds a typo in a rule that does not fire.
func newNode(name string, bind func(*scope) (func() error, error)) *node {
	return &node{apply: func(p *plan, outer enclosing) error {
		if err := p.open(); err != nil {
			return misuse(name, err)
		}
		root := &p.root
		if outer.truth == truth.Maybe {
			root = &scope{plan: p, fields: p.root.fields, outer: outer}
		}
		work, err := bind(root)
		if err != nil {
			return misuse(name, err)
		}
		if outer.truth == truth.No {
			return nil
		}
		return work()
	}}
}

func misuse(rule string, err error) error {
	return fmt.Errorf("bug in the provider: customdiff: %s: %w", rule, err)
}

var (
	errNoServer      = errors.New("it needs the provider to be served through customdiff.NewServer")
	errNilFunc       = errors.New("its function is nil; pass one")
	errNotForBlocks  = errors.New("it is about the whole resource; start it with customdiff.When")
	errOnlyForConfig = errors.New("only Require and Forbid can follow Message or ZeroIsUnset; put those just before one of them")
	errHidden        = errors.New("the server cannot find it inside another function; list it in this package's All, Sequence or Then")
)

// describeCall writes a call as its author did, for logs and messages.
func describeCall(name string, arguments ...string) string {
	quoted := make([]string, len(arguments))
	for i, argument := range arguments {
		quoted[i] = strconv.Quote(argument)
	}
	return name + "(" + strings.Join(quoted, ", ") + ")"
}
