package provider

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-version"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/connect"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
)

// askServerVersion is the expected_version that stands for "ask the server".
const askServerVersion = "9.0.0"

const defaultLockTimeout = "500ms"

// settings is the provider block with its defaults applied.
type settings struct {
	Connect connect.Settings
	// Database is the database for server-wide work and for resources that name none.
	Database string
	// Admin is database_username, and Heir is reassign_owned_to. Either may be "".
	Admin, Heir string
	Superuser   bool
	// MaxConnections is one cap for all databases; 0 is no limit.
	MaxConnections int
	// ExpectedMajor is the major version to assume; 0 asks the server.
	ExpectedMajor int
	// LockTimeout is 0 for no limit.
	LockTimeout time.Duration
	Hashing     statement.Hashing
	ShowSQL     bool
}

// providerSettings reads the provider block. It opens no connection.
func providerSettings(d *schema.ResourceData) (settings, diag.Diagnostics) {
	v := attribute.Of(d)
	s := settings{
		Connect: connectSettings(d), Database: v.Text("database"), Admin: v.Name("database_username"), Heir: v.Name("reassign_owned_to"),
		Superuser: v.Flag("superuser"), MaxConnections: max(v.Number("max_connections"), 0), ShowSQL: v.Flag("show_sql"),
		Hashing: statement.Hashing(strings.ToLower(v.Text("password_hashing"))),
	}

	var err error
	if s.ExpectedMajor, err = parseExpectedMajor(v.Text("expected_version")); err != nil {
		return settings{}, diag.FromErr(err)
	}
	if s.LockTimeout, err = parseLockTimeout(v.Text("lock_timeout")); err != nil {
		return settings{}, diag.FromErr(err)
	}
	if s.Database == "" {
		if s.Database, err = connect.DefaultDatabase(); err != nil {
			return settings{}, diag.FromErr(err)
		}
	}
	if azure := s.Connect.Azure; azure != nil && azure.TenantID == "" && len(s.Connect.Unknown) == 0 {
		return settings{}, diag.Diagnostics{{
			Severity:      diag.Error,
			Summary:       "azure_identity_auth needs azure_tenant_id",
			Detail:        "Set azure_tenant_id to the ID of the Microsoft Entra tenant that the server trusts.",
			AttributePath: cty.GetAttrPath("azure_identity_auth"),
		}}
	}
	return s, nil
}

func connectSettings(d *schema.ResourceData) connect.Settings {
	v := attribute.Of(d)
	s := connect.Settings{
		Scheme:         connect.Scheme(v.Text("scheme")),
		Host:           v.Text("host"),
		Port:           v.Number("port"),
		Username:       v.Text("username"),
		Password:       v.Text("password"),
		SSLMode:        v.Text("sslmode"),
		RootCert:       v.Text("sslrootcert"),
		ClientCert:     v.Text("clientcert.0.cert"),
		ClientKey:      v.Text("clientcert.0.key"),
		TimeoutSeconds: v.Number("connect_timeout"),
		GCPImpersonate: v.Text("gcp_iam_impersonate_service_account"),
	}
	if os.Getenv("PGSSLMODE") == "" {
		s.SSLMode = cmp.Or(s.SSLMode, v.Text("ssl_mode"))
	}
	switch {
	case v.Flag("aws_rds_iam_auth"):
		s.AWS = &connect.AWSIdentity{
			Profile: v.Text("aws_rds_iam_profile"),
			Region:  v.Text("aws_rds_iam_region"),
			RoleARN: v.Text("aws_rds_iam_provider_role_arn"),
		}
	case v.Flag("azure_identity_auth"):
		s.Azure = &connect.AzureIdentity{TenantID: v.Text("azure_tenant_id")}
	}
	// Only the raw configuration tells a zero from an omitted or unknown value.
	if config := d.GetRawConfig(); !config.IsNull() {
		if config.GetAttr("connect_timeout").RawEquals(cty.Zero) {
			s.TimeoutSeconds = -1
		}
		s.Unknown = unknownConnectSettings(config)
	}
	return s
}

// unknownConnectSettings names the attributes that a login needs and that are
// not known until apply.
func unknownConnectSettings(config cty.Value) []string {
	harmless := []string{"connect_timeout", "database_username", "expected_version", "lock_timeout", "max_connections", "show_sql", "superuser"}
	attributes := config.AsValueMap()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(attributes)), func(name string) bool {
		return attributes[name].IsWhollyKnown() || slices.Contains(harmless, name)
	})
}

// parseExpectedMajor turns "16.4" into 16.
func parseExpectedMajor(text string) (int, error) {
	v, err := version.NewVersion(cmp.Or(strings.TrimSpace(text), askServerVersion))
	switch {
	case err != nil:
		return 0, fmt.Errorf(`expected_version must be a version such as "16" or "16.4", not %q`, text)
	case v.String() == askServerVersion:
		return 0, nil
	}
	return v.Segments()[0], nil
}

// parseLockTimeout takes a duration as PostgreSQL or Terraform spells it: 500, "1.5 s", "1min" or "1m30s".
func parseLockTimeout(text string) (time.Duration, error) {
	text = cmp.Or(strings.ToLower(strings.TrimSpace(text)), defaultLockTimeout)
	milliseconds, ok := sqltext.Quantity(text, "ms")
	if duration, err := time.ParseDuration(text); err == nil {
		milliseconds, ok = float64(duration)/float64(time.Millisecond), true
	}
	if !ok || !(milliseconds >= 0 && milliseconds <= attribute.MaxInteger) {
		return 0, fmt.Errorf(`lock_timeout must be a duration such as "500ms" or "2s", of at most 24 days, not %q`, text)
	}
	return time.Duration(math.Ceil(milliseconds)) * time.Millisecond, nil
}

// problemOf turns a parser into a check for attribute.CheckText.
func problemOf[T any](parse func(string) (T, error)) func(string) string {
	return func(text string) string {
		if _, err := parse(text); err != nil {
			return err.Error()
		}
		return ""
	}
}
