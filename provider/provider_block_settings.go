package provider

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-version"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/connect"
)

// askServerVersion is the expected_version that stands for "ask the server".
const askServerVersion = "9.0.0"

// settings is the provider block with its defaults applied.
type settings struct {
	Connect connect.Settings
	// Database is the database for server-wide work and for resources that name none.
	Database string
	// Admin is database_username, or "".
	Admin     string
	Superuser bool
	// MaxConnections is one cap for all databases; 0 is no limit.
	MaxConnections int
	// ExpectedVersion has the form of server_version_num; 0 asks the server.
	ExpectedVersion int
}

// providerSettings reads the provider block. It opens no connection.
func providerSettings(d *schema.ResourceData) (settings, diag.Diagnostics) {
	v := values{d.Get}
	s := settings{
		Connect: connectSettings(d), Database: v.text("database"), Admin: v.text("database_username"),
		Superuser: v.flag("superuser"), MaxConnections: max(v.number("max_connections"), 0),
	}

	var err error
	if s.ExpectedVersion, err = expectedVersionNumber(v.text("expected_version")); err != nil {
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
	v := values{d.Get}
	s := connect.Settings{
		Scheme:         connect.Scheme(v.text("scheme")),
		Host:           v.text("host"),
		Port:           v.number("port"),
		Username:       v.text("username"),
		Password:       v.text("password"),
		SSLMode:        v.text("sslmode"),
		RootCert:       v.text("sslrootcert"),
		ClientCert:     v.text("clientcert.0.cert"),
		ClientKey:      v.text("clientcert.0.key"),
		TimeoutSeconds: v.number("connect_timeout"),
		GCPImpersonate: v.text("gcp_iam_impersonate_service_account"),
	}
	if os.Getenv("PGSSLMODE") == "" {
		s.SSLMode = cmp.Or(s.SSLMode, v.text("ssl_mode"))
	}
	switch {
	case v.flag("aws_rds_iam_auth"):
		s.AWS = &connect.AWSIdentity{
			Profile: v.text("aws_rds_iam_profile"),
			Region:  v.text("aws_rds_iam_region"),
			RoleARN: v.text("aws_rds_iam_provider_role_arn"),
		}
	case v.flag("azure_identity_auth"):
		s.Azure = &connect.AzureIdentity{TenantID: v.text("azure_tenant_id")}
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
	harmless := []string{"connect_timeout", "database_username", "expected_version", "max_connections", "superuser"}
	attributes := config.AsValueMap()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(attributes)), func(name string) bool {
		return attributes[name].IsWhollyKnown() || slices.Contains(harmless, name)
	})
}

// expectedVersionNumber turns "16.4" into 160004 and "9.6.3" into 90603.
func expectedVersionNumber(text string) (int, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return 0, nil
	}
	v, err := version.NewVersion(text)
	if err != nil {
		return 0, fmt.Errorf(`expected_version must be a version such as "16" or "16.4", not %q`, text)
	}
	switch part := v.Segments(); {
	case v.String() == askServerVersion:
		return 0, nil
	case part[0] < 10:
		return part[0]*10000 + part[1]*100 + part[2], nil
	default:
		return part[0]*10000 + part[1], nil
	}
}

func validateExpectedVersion(value any, _ string) ([]string, []error) {
	text, _ := value.(string)
	if _, err := expectedVersionNumber(text); err != nil {
		return nil, []error{err}
	}
	return nil, nil
}
