package provider

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/connect"
)

// readProviderBlock sends a provider block over the protocol, as Terraform
// does, and returns its settings and any error.
func readProviderBlock(t *testing.T, attributes map[string]cty.Value) (got settings, problem string) {
	t.Helper()
	p := &schema.Provider{
		Schema: providerSchema(),
		ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			var diags diag.Diagnostics
			got, diags = providerSettings(d)
			return nil, diags
		},
	}
	blockType := schema.InternalMap(p.Schema).CoreConfigSchema().ImpliedType()
	block := map[string]cty.Value{}
	for name, attributeType := range blockType.AttributeTypes() {
		block[name] = cty.NullVal(attributeType)
	}
	maps.Copy(block, attributes)
	config, err := msgpack.Marshal(cty.ObjectVal(block), blockType)
	if err != nil {
		t.Fatal(err)
	}
	response, err := p.GRPCProvider().ConfigureProvider(t.Context(), &tfprotov5.ConfigureProviderRequest{Config: &tfprotov5.DynamicValue{MsgPack: config}})
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range response.Diagnostics {
		problem += d.Summary
	}
	return got, problem
}

func TestProviderBlock(t *testing.T) {
	type block = map[string]cty.Value
	text := cty.StringVal
	services := filepath.Join(t.TempDir(), "services")
	if err := os.WriteFile(services, []byte("[main]\ndbname=served\n"), 0o600); err != nil {
		t.Fatal(err)
	}

	for name, c := range map[string]struct {
		block   block
		env     map[string]string
		want    func(*settings)
		problem string
	}{
		"defaults leave libpq's sources to the dialer": {want: func(*settings) {}},
		"variables": {
			env:  map[string]string{"PGDATABASE": "app", "PGSUPERUSER": "false", "TF_POSTGRESQL_SHOW_SQL": "1"},
			want: func(s *settings) { s.Database, s.Superuser, s.ShowSQL = "app", false, true },
		},
		"a service names the database": {
			env:  map[string]string{"PGSERVICE": "main", "PGSERVICEFILE": services},
			want: func(s *settings) { s.Database = "served" },
		},
		"attributes": {
			block: block{
				"scheme": text("gcppostgres"), "host": text("p:r:i"), "port": cty.NumberIntVal(6432), "database": text("app"),
				"username": text("admin@db"), "database_username": text("admin"), "password": text("secret"), "superuser": cty.False,
				"sslmode": text("verify-ca"), "ssl_mode": text("disable"), "sslrootcert": text("root"), "connect_timeout": cty.NumberIntVal(5),
				"expected_version": text("16.4"), "gcp_iam_impersonate_service_account": text("account"),
				"clientcert": cty.ListVal([]cty.Value{cty.ObjectVal(block{"cert": text("cert"), "key": text("key"), "sslinline": cty.True})}),
			},
			env: map[string]string{"PGDATABASE": "other", "PGSUPERUSER": "true"},
			want: func(s *settings) {
				s.Database, s.Admin, s.Superuser, s.ExpectedMajor = "app", "admin", false, 16
				s.Connect = connect.Settings{
					Scheme: connect.SchemeGCP, Host: "p:r:i", Port: 6432, Username: "admin@db", Password: "secret", SSLMode: "verify-ca",
					RootCert: "root", ClientCert: "cert", ClientKey: "key", TimeoutSeconds: 5, GCPImpersonate: "account",
				}
			},
		},
		"zero is no limit, not the default": {
			block: block{"connect_timeout": cty.NumberIntVal(0), "max_connections": cty.NumberIntVal(0)},
			want:  func(s *settings) { s.Connect.TimeoutSeconds, s.MaxConnections = -1, 0 },
		},
		"ssl_mode": {
			block: block{"ssl_mode": text("disable")},
			want:  func(s *settings) { s.Connect.SSLMode = "disable" },
		},
		"PGSSLMODE beats ssl_mode": {
			block: block{"ssl_mode": text("disable")},
			env:   map[string]string{"PGSSLMODE": "require"},
			want:  func(*settings) {},
		},
		"AWS beats Azure": {
			block: block{
				"aws_rds_iam_auth": cty.True, "azure_identity_auth": cty.True,
				"aws_rds_iam_profile": text("p"), "aws_rds_iam_region": text("r"), "aws_rds_iam_provider_role_arn": text("a"),
			},
			want: func(s *settings) { s.Connect.AWS = &connect.AWSIdentity{Profile: "p", Region: "r", RoleARN: "a"} },
		},
		"a profile alone runs no cloud code": {block: block{"aws_rds_iam_profile": text("p")}, want: func(*settings) {}},
		"Azure": {
			block: block{"azure_identity_auth": cty.True, "azure_tenant_id": text("t")},
			want:  func(s *settings) { s.Connect.Azure = &connect.AzureIdentity{TenantID: "t"} },
		},
		"Azure without a tenant": {block: block{"azure_identity_auth": cty.True}, problem: "needs azure_tenant_id"},
		"an unknown host does not become localhost": {
			block: block{"host": cty.UnknownVal(cty.String), "expected_version": cty.UnknownVal(cty.String)},
			want:  func(s *settings) { s.Connect.Unknown = []string{"host"} },
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, variable := range []string{"PGDATABASE", "PGSUPERUSER", "PGSERVICE", "PGSERVICEFILE", "PGSSLMODE", "TF_POSTGRESQL_SHOW_SQL"} {
				t.Setenv(variable, c.env[variable])
			}
			got, problem := readProviderBlock(t, c.block)
			if (problem == "") != (c.problem == "") || !strings.Contains(problem, c.problem) {
				t.Fatalf("got the error %q, want %q", problem, c.problem)
			}
			if c.want == nil {
				return
			}
			want := settings{
				Connect:  connect.Settings{Scheme: connect.SchemePostgres},
				Database: "postgres", Superuser: true, MaxConnections: 20, LockTimeout: 500 * time.Millisecond,
			}
			c.want(&want)
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestParseExpectedMajor(t *testing.T) {
	for text, want := range map[string]int{"": 0, "9.0.0": 0, "9": 0, "9.6.3": 9, "15": 15, "v15.4": 15, "18beta1": 18, "latest": -1} {
		got, err := parseExpectedMajor(text)
		if err != nil {
			got = -1
		}
		if got != want {
			t.Errorf("parseExpectedMajor(%q) = %d, %v, want %d", text, got, err, want)
		}
	}
}

func TestParseLockTimeout(t *testing.T) {
	const refused = -1
	for text, want := range map[string]time.Duration{
		"": 500 * time.Millisecond, "0": 0, "250": 250 * time.Millisecond, "1.5 s": 1500 * time.Millisecond, "2S": 2 * time.Second,
		"1min": time.Minute, "1m30s": 90 * time.Second, "10us": time.Millisecond,
		"-1": refused, "soon": refused, "NaN": refused, "30d": refused,
	} {
		got, err := parseLockTimeout(text)
		if err != nil {
			got = refused
		}
		if got != want {
			t.Errorf("parseLockTimeout(%q) = %v, %v, want %v", text, got, err, want)
		}
	}
}
