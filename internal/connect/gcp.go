package connect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"
	"cloud.google.com/go/auth/credentials/impersonate"
	"cloud.google.com/go/cloudsqlconn"
	"cloud.google.com/go/cloudsqlconn/instance"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	googleCloudScope = "https://www.googleapis.com/auth/cloud-platform"
	googleAdminScope = "https://www.googleapis.com/auth/sqlservice.admin"
	googleLoginScope = "https://www.googleapis.com/auth/sqlservice.login"
)

// cloudSQLError is a failure of Google's connector, before PostgreSQL is reached.
type cloudSQLError struct{ cause error }

func (e *cloudSQLError) Error() string { return e.cause.Error() }
func (e *cloudSQLError) Unwrap() error { return e.cause }

// routeToCloudSQL sends config's connections through Google's connector, which
// supplies TLS and renews its certificate and tokens when a login needs it.
// Built-in users and IAM users can both log in that way.
func routeToCloudSQL(ctx context.Context, config *pgconn.Config, host, serviceAccount string) error {
	name := strings.ReplaceAll(host, "/", ":")
	if _, err := instance.ParseConnName(name); err != nil {
		return fmt.Errorf(`with scheme "gcppostgres", host must be project:region:instance, not %q`, host)
	}
	admin, err := googleCredentials(googleAdminScope, serviceAccount)
	if err != nil {
		return err
	}
	login, err := googleCredentials(googleLoginScope, serviceAccount)
	if err != nil {
		return err
	}
	// The connector outlives the call that first needs it. Being lazy, it runs nothing in the
	// background, and need not be closed.
	connector, err := cloudsqlconn.NewDialer(context.WithoutCancel(ctx),
		cloudsqlconn.WithIAMAuthN(),
		cloudsqlconn.WithIAMAuthNCredentials(admin, login),
		cloudsqlconn.WithLazyRefresh(),
		cloudsqlconn.WithBuiltInMetrics(false),
		cloudsqlconn.WithDialFunc(config.DialFunc),
		cloudsqlconn.WithDefaultDialOptions(cloudsqlconn.WithAutoIP()),
	)
	if err != nil {
		return fmt.Errorf(`scheme "gcppostgres" cannot start the Cloud SQL connector: %w`, err)
	}
	config.LookupFunc = func(context.Context, string) ([]string, error) { return []string{"cloudsql"}, nil }
	config.DialFunc = func(ctx context.Context, _, _ string) (net.Conn, error) {
		conn, err := connector.Dial(ctx, name)
		if err != nil {
			return nil, &cloudSQLError{cause: err}
		}
		return conn, nil
	}
	return nil
}

// googleCredentials returns credentials for scope: the caller's own, or those
// of serviceAccount if that is set.
func googleCredentials(scope, serviceAccount string) (*auth.Credentials, error) {
	if serviceAccount == "" {
		return ownGoogleCredentials(scope)
	}
	own, err := ownGoogleCredentials(googleCloudScope)
	if err != nil {
		return nil, err
	}
	borrowed, err := impersonate.NewCredentials(&impersonate.CredentialsOptions{
		TargetPrincipal: serviceAccount,
		Scopes:          []string{scope},
		Credentials:     own,
	})
	if err != nil {
		return nil, fmt.Errorf("cannot act as gcp_iam_impersonate_service_account: %w", err)
	}
	return borrowed, nil
}

// ownGoogleCredentials returns the application default credentials or, without
// those, GOOGLE_CREDENTIALS, which Terraform's Google provider reads too.
func ownGoogleCredentials(scope string) (*auth.Credentials, error) {
	options := &credentials.DetectOptions{Scopes: []string{scope}}
	found, err := credentials.DetectDefault(options)
	if err == nil {
		return found, nil
	}
	key := []byte(strings.TrimSpace(os.Getenv("GOOGLE_CREDENTIALS")))
	if len(key) == 0 {
		return nil, fmt.Errorf(`scheme "gcppostgres" has no Google credentials (set GOOGLE_APPLICATION_CREDENTIALS or GOOGLE_CREDENTIALS): %w`, err)
	}
	if file, err := os.ReadFile(string(key)); err == nil {
		key = file
	}
	var header struct {
		Type credentials.CredType `json:"type"`
	}
	if json.Unmarshal(key, &header) != nil {
		return nil, errors.New("GOOGLE_CREDENTIALS is neither JSON text nor the path of a JSON file")
	}
	if found, err = credentials.NewCredentialsFromJSON(header.Type, key, options); err != nil {
		return nil, fmt.Errorf("GOOGLE_CREDENTIALS is not usable: %w", err)
	}
	return found, nil
}
