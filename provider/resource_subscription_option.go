package provider

import (
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// An option that was never configured keeps the server's value. An option that is removed from the configuration is reset to the default.

func withSubscriptionOptions(attributes map[string]*schema.Schema) map[string]*schema.Schema {
	attributes["binary"] = attribute.ServerFlag("Whether the publisher sends values in binary form. Needs PostgreSQL 14.")
	attributes["disable_on_error"] = attribute.ServerFlag("Whether an error disables the subscription, instead of retrying the failed change. Needs PostgreSQL 15.")
	attributes["failover"] = attribute.ServerFlag("Whether the publisher's standbys keep a copy of its slot. A change pauses it for a moment. Needs PostgreSQL 17.")
	attributes["origin"] = attribute.OneOf(attribute.ServerText(
		"`any`, or `none` for only the changes that did not reach the publisher by replication. `none` needs PostgreSQL 16."), "any", "none")
	attributes["streaming"] = attribute.ByMeaning(attribute.OneOf(attribute.ServerText(
		"Whether large transactions are sent before they commit: `off`, `on` (PostgreSQL 14) or `parallel` (PostgreSQL 16). `true` and `false` work too."),
		"off", "on", "parallel", "true", "false"), func(prior, planned string) bool { return normalizeOnOff(prior) == normalizeOnOff(planned) })
	return attributes
}

func isFlagOption(o postgres.SubscriptionOption) bool { return o.Off == "false" }

func normalizeOnOff(written string) string {
	return strings.NewReplacer("true", "on", "false", "off").Replace(strings.ToLower(written))
}

func decodeSubscriptionOptions(v attribute.Values, isWanted func(name string) bool) postgres.SubscriptionOptions {
	options := postgres.SubscriptionOptions{}
	for _, o := range postgres.StoredSubscriptionOptions() {
		if isWanted(o.Name) && isFlagOption(o) {
			options[o.Name] = strconv.FormatBool(v.Flag(o.Name))
		} else if isWanted(o.Name) {
			options[o.Name] = normalizeOnOff(v.Text(o.Name))
		}
	}
	return options
}

func encodeSubscriptionOptions(options postgres.SubscriptionOptions) attribute.Map {
	encoded := attribute.Map{}
	for _, o := range postgres.StoredSubscriptionOptions() {
		if encoded[o.Name] = options[o.Name]; isFlagOption(o) {
			encoded[o.Name] = options[o.Name] == "true"
		}
	}
	return encoded
}

func subscriptionOptionRules() resource.Rules {
	var (
		rules    resource.Rules
		undoable []resource.Undoable
	)
	for _, o := range postgres.StoredSubscriptionOptions() {
		undoable = append(undoable, resource.Undoable{o.Name})
		reset := customdiff.When(resource.Undoable{o.Name}.Removed()).Computed(o.Name) // The default can depend on the server's version.
		rules = append(rules, reset, customdiff.When(customdiff.Configured(o.Name)).RejectWith(o.Name, resource.FromPlan(func(v attribute.Values, server statement.Server) string {
			if err := o.Check(decodeSubscriptionOptions(v, func(name string) bool { return name == o.Name })[o.Name], server); err != nil {
				return err.Error()
			}
			return ""
		})))
	}
	return append(rules, resource.TrackManaged(undoable...))
}
