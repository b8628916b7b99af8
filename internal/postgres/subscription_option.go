package postgres

import (
	"cmp"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// SubscriptionOptions has options of CREATE SUBSCRIPTION by name. A boolean is "true" or "false".
type SubscriptionOptions map[string]string

// SubscriptionOption is an option that the server stores.
type SubscriptionOption struct {
	Name string
	// Off is the value that matches the behavior of a server that is too old for the option.
	Off    string
	since  int
	column string
}

// DefaultOption is the value that stands for the server's default.
const DefaultOption = "default"

const failoverOption = "failover"

// StoredSubscriptionOptions lists the options that are managed, by name.
func StoredSubscriptionOptions() []SubscriptionOption {
	return []SubscriptionOption{
		{"binary", "false", 14, "s.subbinary::text"},
		{"disable_on_error", "false", 15, "s.subdisableonerr::text"},
		{failoverOption, "false", 17, "s.subfailover::text"},
		{"origin", "any", 16, "lower(s.suborigin)"},
		{"streaming", "off", 14, "CASE left(s.substream::text, 1) WHEN 'f' THEN 'off' WHEN 't' THEN 'on' ELSE 'parallel' END"},
	}
}

// allSubscriptionOptions adds the options that the resource has no argument for. A replacement only copies them from the old subscription.
func allSubscriptionOptions() []SubscriptionOption {
	return append(StoredSubscriptionOptions(), []SubscriptionOption{
		{"password_required", "true", 16, "s.subpasswordrequired::text"},
		{"run_as_owner", "false", 16, "s.subrunasowner::text"},
		{"synchronous_commit", "off", 14, "s.subsynccommit"},
		{"two_phase", "false", 15, "(s.subtwophasestate <> 'd')::text"},
	}...)
}

func (o SubscriptionOption) defaultOn(server statement.Server) string {
	if o.Name == "streaming" && server.AtLeast(18) {
		return "parallel"
	}
	return o.Off
}

// Check fails if the server is too old for the value.
func (o SubscriptionOption) Check(value string, server statement.Server) error {
	switch value {
	case "", o.Off:
		return nil
	case "parallel":
		return server.Require(16, `streaming = "parallel"`)
	}
	return server.Require(o.since, o.Name)
}

func subscriptionOptionsSQL(server statement.Server) string {
	return "json_build_object(" + sqltext.Join(allSubscriptionOptions(), ", ", func(o SubscriptionOption) string {
		if !server.AtLeast(o.since) {
			o.column = sqltext.Literal(o.Off)
		}
		return sqltext.Literal(o.Name) + ", " + o.column
	}) + ")"
}

// changesFrom spells the wanted options that differ from have, or from the server's defaults where have lacks them.
func (want SubscriptionOptions) changesFrom(have SubscriptionOptions, server statement.Server) (changes []string, _ error) {
	for _, o := range allSubscriptionOptions() {
		value := want[o.Name]
		if value == DefaultOption {
			value = o.defaultOn(server)
		}
		if err := o.Check(value, server); err != nil {
			return nil, err
		}
		if value != "" && value != cmp.Or(have[o.Name], o.defaultOn(server)) {
			changes = append(changes, o.Name+" = "+sqltext.Literal(value))
		}
	}
	return changes, nil
}

func isFailoverChange(change string) bool { return strings.HasPrefix(change, failoverOption+" ") }
