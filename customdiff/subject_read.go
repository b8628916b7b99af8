package customdiff

// boundSubject is a subject whose key has been checked against the schema.
type boundSubject struct {
	route
	subject Subject
}

func (s Subject) bind(in *scope) (boundSubject, error) {
	r, err := s.scopeIn(in).resolve(s.key)
	return boundSubject{r, s}, err
}

func (s Subject) scopeIn(in *scope) *scope {
	if s.root {
		return &in.root
	}
	return in
}

// each returns the values that the subject's key leads to.
func (b boundSubject) each(in *scope) ([]value, error) {
	found := b.subject.scopeIn(in).each(b.subject.side, b.route)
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
func (b boundSubject) one(in *scope) (value, error) {
	found, err := b.each(in)
	return b.gather(found), err
}

func (b boundSubject) anyValue(in *scope, holds func(value) truth) (truth, error) {
	found, err := b.each(in)
	if err != nil {
		return no, err
	}
	return anyOf(found, holds), nil
}
