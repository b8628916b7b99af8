// Package provider is the Terraform provider for PostgreSQL. Each resource has a file with its schema, its plan rules
// and thin calls into internal/postgres, which holds all the SQL.
package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/connect"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

// Address is the provider's source address.
const Address = "registry.terraform.io/terraformproviderpostgresql/postgresql"

// session is a configured provider: the SDK's meta.
type session struct {
	client    *postgres.Client
	adoptions adoptions
	renames   renames
}

func sessionOf(meta any) *session {
	s, _ := meta.(*session)
	return s
}

// New returns the provider's schema and functions. It only works when served by NewServer.
func New() *schema.Provider {
	p := &schema.Provider{Schema: providerSchema(), ConfigureContextFunc: configure}
	server := func() *postgres.Client {
		if s := sessionOf(p.Meta()); s != nil {
			return s.client
		}
		return nil
	}
	p.ResourcesMap = map[string]*schema.Resource{
		"postgresql_database":                  databaseResource().build(),
		"postgresql_default_privileges":        defaultPrivilegesResource(server).build(),
		"postgresql_extension":                 extensionResource().build(),
		"postgresql_function":                  functionResource(server).build(),
		"postgresql_grant":                     grantResource(server).build(),
		"postgresql_grant_role":                grantRoleResource().build(),
		"postgresql_index":                     indexResource(server).build(),
		"postgresql_physical_replication_slot": physicalSlotResource().build(),
		"postgresql_publication":               publicationResource(server).build(),
		"postgresql_replication_slot":          logicalSlotResource().build(),
		"postgresql_role":                      roleResource().build(),
		"postgresql_schema":                    schemaResource().build(),
		"postgresql_security_label":            securityLabelResource().build(),
		"postgresql_server":                    serverResource().build(),
		"postgresql_setting":                   settingResource(server).build(),
		"postgresql_subscription":              subscriptionResource().build(),
		"postgresql_user_mapping":              userMappingResource().build(),
	}
	p.DataSourcesMap = map[string]*schema.Resource{
		"postgresql_databases":         databasesDataSource(),
		"postgresql_replication_slots": slotsDataSource(),
		"postgresql_roles":             rolesDataSource(),
		"postgresql_schemas":           schemasDataSource(),
		"postgresql_sequences":         sequencesDataSource(),
		"postgresql_tables":            tablesDataSource(),
	}
	return p
}

// configure opens no connection, so the server may be created in the same apply.
func configure(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
	settings, diags := providerSettings(d)
	if diags.HasError() {
		return nil, diags
	}
	return &session{client: postgres.New(postgres.Options{
		Connect:        connect.New(settings.Connect).Connect,
		Database:       settings.Database,
		Admin:          settings.Admin,
		ReadPasswords:  settings.Superuser,
		MaxConnections: settings.MaxConnections,
		ExpectedMajor:  settings.ExpectedVersion / 10000,
	})}, diags
}
