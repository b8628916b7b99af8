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
func New() *schema.Provider { return build(resourceTypes()) }

func resourceTypes() map[string]resource.Type {
	return map[string]resource.Type{
		"postgresql_access":                    accessResource(),
		"postgresql_database":                  databaseResource(),
		"postgresql_default_privileges":        defaultPrivilegesResource(),
		"postgresql_extension":                 extensionResource(),
		"postgresql_function":                  functionResource(),
		"postgresql_grant":                     grantResource(),
		"postgresql_grant_role":                grantRoleResource(),
		"postgresql_index":                     indexResource(),
		"postgresql_physical_replication_slot": physicalSlotResource(),
		"postgresql_publication":               publicationResource(),
		"postgresql_replication_slot":          logicalSlotResource(),
		"postgresql_role":                      roleResource(),
		"postgresql_row_security":              rowSecurityResource(),
		"postgresql_schema":                    schemaResource(),
		"postgresql_security_label":            securityLabelResource(),
		"postgresql_server":                    serverResource(),
		"postgresql_setting":                   settingResource(),
		"postgresql_subscription":              subscriptionResource(),
		"postgresql_user_mapping":              userMappingResource(),
	}
}

func build(types map[string]resource.Type) *schema.Provider {
	registerSchemaCopier()
	p := &schema.Provider{Schema: providerSchema(), ConfigureContextFunc: configure, ResourcesMap: map[string]*schema.Resource{}}
	for name, t := range types {
		p.ResourcesMap[name] = t.Build()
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
