package provider

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/connect"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
)

// providerSchema describes the provider block. An argument that is also a libpq parameter has no default in the schema, because a default would
// override the user's service file. Package connect applies the environment variables and defaults for those arguments.
func providerSchema() map[string]*schema.Schema {
	sslModes := validation.StringInSlice([]string{"", "disable", "allow", "prefer", "require", "verify-ca", "verify-full"}, true)

	return map[string]*schema.Schema{
		"scheme": {
			Type:         schema.TypeString,
			Optional:     true,
			Default:      string(connect.SchemePostgres),
			ValidateFunc: validation.StringInSlice([]string{string(connect.SchemePostgres), string(connect.SchemeAWS), string(connect.SchemeGCP)}, false),
			Description:  "`postgres` (the default) for any server, `awspostgres` to verify RDS or Aurora against Amazon's root certificates, or `gcppostgres` to reach Cloud SQL through Google's connector. The last two always use verified TLS and ignore `sslmode`.",
		},
		"host": attribute.OptionalText("Host name, IP address or Unix socket directory. With `gcppostgres`, the instance as `project:region:instance` or `project/region/instance`. Defaults to `PGHOST`, then `localhost`."),
		"port": {
			Type:         schema.TypeInt,
			Optional:     true,
			ValidateFunc: validation.IsPortNumberOrZero,
			Description:  "Port of the server. Defaults to `PGPORT`, then 5432.",
		},
		"database": attribute.OptionalText("Database for server-wide work, and for resources that name none. Defaults to `PGDATABASE`, then `postgres`."),
		"username": attribute.OptionalText("Name to log in with. Defaults to `PGUSER`, then `postgres`."),
		"password": {
			Type:        schema.TypeString,
			Optional:    true,
			Sensitive:   true,
			Description: "Password to log in with. Defaults to `PGPASSWORD`, then the password file.",
		},
		"database_username": attribute.OptionalText("The administrator's role name, where it differs from the login name (such as `admin` for `admin@server`). It owns new databases and inherits a dropped role's objects."),
		"superuser": {
			Type:        schema.TypeBool,
			Optional:    true,
			DefaultFunc: schema.EnvDefaultFunc("PGSUPERUSER", true),
			Description: "Set to `false` to keep the provider from reading role passwords back, which only a superuser can do. Defaults to `PGSUPERUSER`, then `true`.",
		},
		"sslmode": {
			Type:         schema.TypeString,
			Optional:     true,
			ValidateFunc: sslModes,
			Description:  "`disable`, `allow`, `prefer`, `require`, `verify-ca` or `verify-full`, as in libpq. Defaults to `PGSSLMODE`, then `require`, which never falls back to plain text.",
		},
		"ssl_mode": {
			Type:         schema.TypeString,
			Optional:     true,
			ValidateFunc: sslModes,
			Deprecated:   "Rename ssl_mode to sslmode.",
			Description:  "Used as `sslmode` when neither that nor `PGSSLMODE` is set.",
		},
		"sslrootcert": attribute.OptionalText("Certificate authorities that may sign the server's certificate: a path, PEM text, or `system`. With it, `require` acts as `verify-ca`. Defaults to `PGSSLROOTCERT`, then `~/.postgresql/root.crt` if that exists."),
		"clientcert": {
			Type:        schema.TypeList,
			Optional:    true,
			MaxItems:    1,
			Description: "Certificate to present to the server. Defaults to `PGSSLCERT` and `PGSSLKEY`.",
			Elem: &schema.Resource{Schema: map[string]*schema.Schema{
				"cert":      {Type: schema.TypeString, Required: true, Description: "The certificate, as a path or PEM text."},
				"key":       {Type: schema.TypeString, Required: true, Description: "Its private key, as a path or PEM text."},
				"sslinline": {Type: schema.TypeBool, Optional: true, Description: "Says that `cert` and `key` are PEM text. PEM text is recognized without it."},
			}},
		},
		"connect_timeout": {
			Type:         schema.TypeInt,
			Optional:     true,
			ValidateFunc: validation.IntAtLeast(-1),
			Description:  "Seconds to wait for one login; 0 or -1 waits forever. Defaults to `PGCONNECT_TIMEOUT`, then 180.",
		},
		"max_connections": {
			Type:         schema.TypeInt,
			Optional:     true,
			Default:      20,
			ValidateFunc: validation.IntAtLeast(-1),
			Description:  "Most connections open at once, over all databases; 0 or -1 is no limit. Defaults to 20.",
		},
		"lock_timeout": {
			Type:             schema.TypeString,
			Optional:         true,
			Default:          defaultLockTimeout,
			ValidateDiagFunc: attribute.CheckText("Invalid lock_timeout", problemOf(parseLockTimeout)),
			Description:      "How long a statement that blocks other sessions may wait for its locks before it lets go and tries again later, such as `2s`. A bare number is in milliseconds, and 0 is no limit. Defaults to `" + defaultLockTimeout + "`.",
		},
		"reassign_owned_to": attribute.OptionalText("The role that gets what a dropped role owns, where that `postgresql_role` names none. " +
			"Left out, the admin does, and a role that owns anything that runs with its rights cannot be dropped."),
		"password_hashing": {
			Type:         schema.TypeString,
			Optional:     true,
			ValidateFunc: validation.StringInSlice([]string{string(statement.HashOnClient), string(statement.HashOnServer)}, true),
			Description: "Who hashes a role's password: `client` sends only a SCRAM verifier, and `server` sends the password itself, past the server's log. " +
				"Left out, it is `client` unless the server refuses verifiers or is seen to check passwords.",
		},
		"show_sql": {
			Type:        schema.TypeBool,
			Optional:    true,
			DefaultFunc: schema.EnvDefaultFunc("TF_POSTGRESQL_SHOW_SQL", false),
			Description: "Whether a plan shows the statements that the apply will run. Defaults to `TF_POSTGRESQL_SHOW_SQL`, then `false`.",
		},
		"expected_version": {
			Type:             schema.TypeString,
			Optional:         true,
			Default:          askServerVersion,
			ValidateDiagFunc: attribute.CheckText("Invalid expected_version", problemOf(parseExpectedMajor)),
			Description:      "PostgreSQL version to assume, such as `16` or `16.4`. The default, `9.0.0`, asks the server.",
		},
		"aws_rds_iam_auth": {
			Type:        schema.TypeBool,
			Optional:    true,
			Description: "Log in with an RDS IAM token, signed anew for each connection, instead of `password`. Wins over `azure_identity_auth`.",
		},
		"aws_rds_iam_profile":           attribute.OptionalText("AWS profile that signs the token. Defaults to the AWS SDK's credential chain."),
		"aws_rds_iam_region":            attribute.OptionalText("AWS region of the server. Defaults to the region of the environment or the profile."),
		"aws_rds_iam_provider_role_arn": attribute.OptionalText("IAM role to assume before signing the token."),
		"azure_identity_auth": {
			Type:        schema.TypeBool,
			Optional:    true,
			Description: "Log in with a Microsoft Entra ID token from Azure's default credential chain instead of `password`. Needs `azure_tenant_id`.",
		},
		"azure_tenant_id":                     attribute.OptionalText("Tenant for `azure_identity_auth`."),
		"gcp_iam_impersonate_service_account": attribute.OptionalText("With `gcppostgres`, the email address of a service account to act as."),
	}
}
