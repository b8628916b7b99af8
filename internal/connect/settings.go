// Package connect opens connections to PostgreSQL: it finds the server, sets up
// TLS and proxies, signs in, and explains a failure by the setting to fix.
//
// A value comes from the first of these that has it: [Settings], the service
// that PGSERVICE names, libpq's environment variables, the provider's defaults.
package connect

// Settings says how to reach a server. A zero field is not set.
type Settings struct {
	// Scheme is the kind of server. The default is [SchemePostgres].
	Scheme Scheme
	// Host is a name, an IP address, a socket directory or a Cloud SQL instance.
	Host     string
	Port     int
	Username string
	Password string

	// SSLMode is one of libpq's modes. The default is "require".
	SSLMode string
	// RootCert, ClientCert and ClientKey are each a path or PEM text.
	RootCert   string
	ClientCert string
	ClientKey  string

	// TimeoutSeconds limits one login. Less than zero is no limit.
	TimeoutSeconds int

	// AWS, if set, replaces the password with an RDS IAM token.
	AWS *AWSIdentity
	// Azure, if set and AWS is not, replaces the password with an Entra ID token.
	Azure *AzureIdentity
	// GCPImpersonate is the service account that [SchemeGCP] acts as.
	GCPImpersonate string

	// Unknown names the settings whose values come later in the run. While any setting is unknown, Connect fails with [ErrUnknown]: a
	// default in its place could lead to another server, where every object would look deleted.
	Unknown []string
}

// Scheme is a kind of server.
type Scheme string

// The kinds of server.
const (
	// SchemePostgres is any server, reached as libpq would reach it.
	SchemePostgres Scheme = "postgres"
	// SchemeAWS is RDS or Aurora, verified against Amazon's root certificates.
	SchemeAWS Scheme = "awspostgres"
	// SchemeGCP is Cloud SQL, reached through Google's connector.
	SchemeGCP Scheme = "gcppostgres"
)

// AWSIdentity chooses who signs RDS IAM tokens. An empty field is left to the
// AWS SDK's default chain.
type AWSIdentity struct {
	Profile string
	Region  string
	RoleARN string
}

// AzureIdentity chooses the tenant in which Azure's default chain signs in.
type AzureIdentity struct {
	TenantID string
}
