package resource

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// sqlPreview gathers the SQL of one resource.
type sqlPreview struct {
	verb, id string
	plan     statement.Plan
	notes    []string
	failed   bool
}

func (p *sqlPreview) add(verb, id string, plan statement.Plan, err error) {
	if p.verb, p.id = verb, id; err != nil {
		p.notes, p.failed = append(p.notes, fmt.Sprintf("The statements to %s it cannot be worked out yet: %v", verb, err)), true
		return
	}
	p.plan.Steps = append(p.plan.Steps, plan.Steps...)
}

func (p *sqlPreview) warning(s *Session, kind string) diag.Diagnostic {
	summary := fmt.Sprintf("SQL to %s %s %s", p.verb, kind, p.id)
	// Terraform would print only the first of two warnings with the same summary.
	if earlier := s.summaries.update(instanceKey{kind, summary}, func(count int) int { return count + 1 }); earlier > 0 {
		summary += fmt.Sprintf(" (%d)", earlier+1)
	}
	paragraphs := p.notes
	if script := p.plan.Script(); script != "" {
		paragraphs = slices.Insert(paragraphs, 0, strings.ReplaceAll(script, strconv.Itoa(customdiff.UnknownNumber), customdiff.UnknownText))
	} else if !p.failed {
		paragraphs = slices.Insert(paragraphs, 0, "No statement is needed.")
	}
	return warning(summary, strings.Join(paragraphs, "\n\n"))
}
