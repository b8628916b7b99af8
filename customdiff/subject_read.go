package customdiff

import (
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// boundSubject is a subject whose key has been checked against the schema.
type boundSubject struct {
	attr.Route
	subject Subject
}

func (s Subject) bind(in *scope) (boundSubject, error) {
	r, err := s.scopeIn(in).resolve(s.key)
	if err == nil && s.side == attr.Prior {
		err = s.scopeIn(in).checkPaired()
	}
	return boundSubject{r, s}, err
}

func (s Subject) scopeIn(in *scope) *scope {
	if s.root {
		return &in.root
	}
	return in
}

// each returns the values that the subject's key leads to.
func (b boundSubject) each(in *scope) ([]attr.Value, error) {
	start := b.subject.scopeIn(in).start(b.subject.side, b.Route)
	if b.subject.side == attr.Planned && !in.awaitsProvider {
		start, _ = start.WithoutPending()
	}
	found := start.Collect(b.Steps[1:], nil)
	if !b.subject.current {
		return found, nil
	}
	renamed, err := in.appliedRenames()
	for i := range found {
		found[i] = renamed.followIn(found[i])
	}
	return found, err
}

// one returns the subject's value, or with a wildcard the list of its values.
func (b boundSubject) one(in *scope) (attr.Value, error) {
	found, err := b.each(in)
	return b.Gather(found), err
}

func (b boundSubject) anyValue(in *scope, holds func(attr.Value) truth.Truth) (truth.Truth, error) {
	found, err := b.each(in)
	if err != nil {
		return truth.No, err
	}
	return anyOf(found, holds), nil
}
