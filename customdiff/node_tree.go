package customdiff

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// duty marks the rules that the server must find, or run, apart from the others.
type duty uint8

const (
	noDuty duty = iota
	guardDuty
	parentDuty
	childDuty
	previewDuty
	recreateDuty
)

// combiner runs the members of a group.
type combiner func(p *plan, members []*node, outer enclosing) error

func group(members []*node, combine combiner) *node {
	return &node{members: members, combine: combine, apply: func(p *plan, outer enclosing) error { return combine(p, members, outer) }}
}

func nodesOf(funcs []schema.CustomizeDiffFunc) []*node {
	nodes := make([]*node, len(funcs))
	for i, f := range funcs {
		nodes[i] = nodeOf(f)
	}
	return nodes
}

// find returns the rules at or under the node that have the duty, in order.
func (n *node) find(wanted duty) (found []*node) {
	if n.duty == wanted {
		return []*node{n}
	}
	for _, member := range n.members {
		found = append(found, member.find(wanted)...)
	}
	return found
}

// only returns the rules that have one of the duties, inside the conditions that enclose them, or nil if no rule has.
func (n *node) only(wanted ...duty) *node {
	if slices.Contains(wanted, n.duty) {
		return n
	}
	var members []*node
	for _, member := range n.members {
		if kept := member.only(wanted...); kept != nil {
			members = append(members, kept)
		}
	}
	if members == nil {
		return nil
	}
	return group(members, n.combine)
}
