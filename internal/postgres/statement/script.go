package statement

import (
	"fmt"
	"strings"
)

// Script spells the plan for a reviewer, without its secrets. Each line starts with a space, which keeps Terraform from
// wrapping the line.
func (p Plan) Script() string {
	var lines []string
	for _, step := range p.Steps {
		lines = append(lines, step.script()...)
	}
	if len(lines) == 0 {
		return ""
	}
	return "  " + strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n  ")
}

func (s Step) script() []string {
	heading := fmt.Sprintf("-- In database %q", s.Database)
	switch {
	case s.Publisher != "":
		heading = "-- On the publisher"
	case s.Done != nil:
		heading += ", outside a transaction"
	case len(s.Statements) > 1:
		heading += ", in one transaction"
	}
	if s.Trial != nil {
		heading += ", as a trial that is rolled back"
	}
	if s.Condition != "" {
		heading += ", only if " + s.Condition
	}
	lines := []string{heading + ":"}
	for _, statement := range s.Statements {
		line := statement.String() + ";"
		switch {
		case statement.Blocks != Nothing:
			line += fmt.Sprintf(" -- blocks %s %s", statement.Blocks, statement.On)
		case statement.IfNeeded && statement.Borrows != "":
			line += " -- only if still needed, and allowed"
		case statement.Borrows != "":
			line += " -- only if allowed"
		case statement.IfNeeded:
			line += " -- only if still needed"
		}
		lines = append(lines, line)
	}
	if s.Fallback != nil {
		fallback := s.Fallback.Step
		fallback.Condition = s.Fallback.Reason
		lines = append(lines, fallback.script()...)
	}
	return lines
}
