package provider

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// The server compares a subquery only for a role that may read the subquery's tables, which the admin often may not. So the state records how the
// server printed each expression after an apply. While the server prints the same text, nothing needs comparing.

const digestsKey = "expression_digests"

// expressionDigests has a digest of each written expression together with the server's text for it.
type expressionDigests []string

func decodeDigests(text string) expressionDigests { return strings.Fields(text) }

func (d expressionDigests) String() string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(d))), " ")
}

func digestOf(written, printed string) string {
	sum := sha256.Sum256([]byte(written + "\x00" + printed))
	return fmt.Sprintf("%x", sum[:16])
}

func (d expressionDigests) has(written, printed string) bool {
	return slices.Contains(d, digestOf(written, printed))
}

// policySpellings encodes the policies of one read.
type policySpellings struct {
	call  *resource.Call
	table postgres.RowSecurity
	// known has the digests from the state, and confirmed has the digests that this read has verified.
	known, confirmed expressionDigests
}

func newPolicySpellings(c *resource.Call, table postgres.RowSecurity, known expressionDigests) *policySpellings {
	return &policySpellings{call: c, table: table, known: known}
}

// encode keeps each argument of a block as it is written while the server agrees with it.
func (s *policySpellings) encode(ctx context.Context, p postgres.Policy, written attribute.Values) (attribute.Map, error) {
	block := encodePolicy(p)
	if slices.Equal(decodePolicy(written).Roles, p.Roles) {
		block["roles"] = written.Texts("roles")
	}
	using, errUsing := s.expression(ctx, written.Text("using"), p.Using)
	check, errCheck := s.expression(ctx, written.Text("with_check"), p.WithCheck)
	block["command"], block["using"], block["with_check"] = keepCase(written.Text("command"), p.Command), using, check
	return block, cmp.Or(errUsing, errCheck)
}

// expression reports drift if the expressions cannot be compared, because writing a policy again is harmless.
func (s *policySpellings) expression(ctx context.Context, spelling, printed string) (string, error) {
	written := strings.TrimSpace(spelling)
	if written == printed {
		return spelling, nil
	}
	if written == "" || printed == "" {
		return printed, nil
	}
	if !s.call.AfterWrite && !s.known.has(written, printed) {
		same, err := postgres.SamePolicyExpression(ctx, s.call.Reader, s.table.Database, s.table.Table, written, printed)
		if errors.Is(err, pgerror.ErrIncomparable) {
			return printed, nil
		} else if !same {
			return printed, err
		}
	}
	s.confirmed = append(s.confirmed, digestOf(written, printed))
	return spelling, nil
}

func rowSecuritySpellings() resource.Rules {
	policies := customdiff.Keyed("policy", "name")
	sameRoles := func(_ context.Context, c resource.Comparison) (bool, error) {
		return c.Prior.Text("name") != "" && slices.Equal(decodePolicy(c.Prior).Roles, decodePolicy(c.Planned).Roles), nil
	}
	rules := resource.Rules{keepTableSpelling(), policies.When(resource.Respelled(sameRoles, "roles")).Keep("roles")}
	for _, key := range []string{"using", "with_check"} {
		rules = append(rules, policies.When(resource.Respelled(func(ctx context.Context, c resource.Comparison) (bool, error) {
			table := decodeSecuredTable(c.Stored)
			table.Name = sqltext.Unqualified(table.Name, table.Schema)
			return postgres.SamePolicyExpression(ctx, c.Reader, table.Database, table.Table, strings.TrimSpace(c.Prior.Text(key)), strings.TrimSpace(c.Planned.Text(key)))
		}, key)).Keep(key))
	}
	return rules
}
