// Package provider is the Terraform provider for PostgreSQL. Each resource has a file with its schema, its plan rules, and
// the functions that decode its attributes into a struct and encode them again. All SQL is in internal/postgres.
package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/connect"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// Address is the provider's source address.
const Address = "registry.terraform.io/terraformproviderpostgresql/postgresql"

// New returns the provider's schema and functions. It only works when served by NewServer.
func New() *schema.Provider {
	registerSchemaCopier()
	p := &schema.Provider{Schema: providerSchema(), ConfigureContextFunc: configure}
	p.ResourcesMap = map[string]*schema.Resource{
		"postgresql_access":                    accessResource().Build(),
		"postgresql_database":                  databaseResource().Build(),
		"postgresql_default_privileges":        defaultPrivilegesResource().Build(),
		"postgresql_extension":                 extensionResource().Build(),
		"postgresql_function":                  functionResource().Build(),
		"postgresql_grant":                     grantResource().Build(),
		"postgresql_grant_role":                grantRoleResource().Build(),
		"postgresql_index":                     indexResource().Build(),
		"postgresql_physical_replication_slot": physicalSlotResource().Build(),
		"postgresql_publication":               publicationResource().Build(),
		"postgresql_replication_slot":          logicalSlotResource().Build(),
		"postgresql_role":                      roleResource().Build(),
		"postgresql_row_security":              rowSecurityResource().Build(),
		"postgresql_schema":                    schemaResource().Build(),
		"postgresql_security_label":            securityLabelResource().Build(),
		"postgresql_server":                    serverResource().Build(),
		"postgresql_setting":                   settingResource().Build(),
		"postgresql_subscription":              subscriptionResource().Build(),
		"postgresql_user_mapping":              userMappingResource().Build(),
	}
	p.DataSourcesMap = map[string]*schema.Resource{
		"postgresql_databases":            databasesDataSource(),
		"postgresql_effective_privileges": effectivePrivilegesDataSource(),
		"postgresql_replication_slots":    slotsDataSource(),
		"postgresql_roles":                rolesDataSource(),
		"postgresql_schemas":              schemasDataSource(),
		"postgresql_sequences":            sequencesDataSource(),
		"postgresql_tables":               tablesDataSource(),
	}
	return p
}

// configure opens no connection, so the server may be created in the same apply.
func configure(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
	settings, diags := providerSettings(d)
	if diags.HasError() {
		return nil, diags
	}
	var shown *forecast.Forecast
	if settings.ShowSQL {
		shown = forecast.New(len(settings.Connect.Unknown) > 0)
	}
	dialer := connect.New(settings.Connect)
	return resource.NewSession(executor.New(executor.Options{
		Connect:               dialer.Connect,
		ConnectForReplication: dialer.ConnectForReplication,
		ConnectToPublisher:    connect.ToPublisher,
		ExpectPassword:        dialer.ExpectPassword,
		Hashing:               settings.Hashing,
		Log:                   logStatement,
		Database:              settings.Database,
		Admin:                 settings.Admin,
		Heir:                  settings.Heir,
		ReadVerifiers:         settings.Superuser,
		MaxConnections:        settings.MaxConnections,
		ExpectedMajor:         settings.ExpectedMajor,
		LockTimeout:           settings.LockTimeout,
	}), shown), diags
}

func logStatement(ctx context.Context, database, sql string) {
	tflog.Debug(ctx, "Running SQL", map[string]any{"database": database, "sql": sql})
}
