package customdiff

import "errors"

// stage says when a rule runs under NewServer. Without the server every rule runs where it is listed.
type stage uint8

const (
	asListed stage = iota
	// lateStage is for rules that depend on the outcome of the others.
	lateStage
	// lastStage is for rules that read the finished plan and change nothing.
	lastStage
)

func (c Condition) stage() stage {
	if c.late {
		return lateStage
	}
	return asListed
}

// schedule runs the work now, or leaves it for runPostponed.
func (p *plan) schedule(when stage, work func() error) error {
	if when == asListed || p.call == nil || p.listing != nil {
		return work()
	}
	p.call.postponed[when] = append(p.call.postponed[when], func() error {
		p.Invalidate()
		return work()
	})
	return nil
}

// runPostponed adds the errors of the postponed work to err. That work may postpone more, as a late Then does.
func (c *call) runPostponed(err error) error {
	for when := range c.postponed {
		for len(c.postponed[when]) > 0 {
			work := c.postponed[when][0]
			c.postponed[when] = c.postponed[when][1:]
			if failure := work(); failure != nil {
				err = errors.Join(err, failure)
			}
		}
	}
	return err
}
