package connect

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/feature/rds/auth"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/jackc/pgx/v5/pgconn"
)

// rdsBundleURL is where Amazon publishes the roots of all commercial regions.
// The AWS SDK does not ship them.
const rdsBundleURL = "https://truststore.pki.rds.amazonaws.com/global/global-bundle.pem"

// roleSessionName is the session name that cyrilgdn/postgresql uses, which IAM trust policies may require.
const roleSessionName = "TerraformPostgresqlProvider"

// rdsTokens signs a token for each login, since a token lasts only 15 minutes. Signing is local, and the AWS SDK renews the signing
// credentials as they expire.
func rdsTokens(ctx context.Context, identity AWSIdentity, config *pgconn.Config) (tokenFunc, error) {
	account, err := awsconfig.LoadDefaultConfig(ctx,
		awsconfig.WithSharedConfigProfile(identity.Profile),
		awsconfig.WithRegion(identity.Region),
	)
	if err != nil {
		return nil, fmt.Errorf("aws_rds_iam_auth cannot load the AWS configuration (check aws_rds_iam_profile): %w", err)
	}
	if account.Region == "" {
		return nil, errors.New("aws_rds_iam_auth needs a region: set aws_rds_iam_region or AWS_REGION")
	}
	credentials, check := account.Credentials, "aws_rds_iam_profile or the AWS_* variables"
	if identity.RoleARN != "" {
		credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(account), identity.RoleARN,
			func(o *stscreds.AssumeRoleOptions) { o.RoleSessionName = roleSessionName }))
		check = "aws_rds_iam_provider_role_arn, and " + check
	}
	_, endpoint := pgconn.NetworkAddress(config.Host, config.Port)
	return func(ctx context.Context) (string, error) {
		token, err := auth.BuildAuthToken(ctx, endpoint, account.Region, config.User, credentials)
		if err != nil {
			return "", fmt.Errorf("aws_rds_iam_auth has no valid AWS credentials (check %s): %w", check, err)
		}
		return token, nil
	}, nil
}

// trustRDS makes config trust Amazon's roots for RDS, and the system's, which
// cover RDS Proxy.
func trustRDS(ctx context.Context, config *pgconn.Config) error {
	ctx, cancel := withLoginTimeout(ctx, config)
	defer cancel()
	roots, err := rdsRoots(ctx)
	if err != nil {
		return fmt.Errorf(`scheme "awspostgres" cannot load Amazon's root certificates (set sslrootcert to a copy of %s): %w`, rdsBundleURL, err)
	}
	for _, c := range tlsConfigs(config) {
		c.RootCAs = roots
	}
	return nil
}

func rdsRoots(ctx context.Context) (*x509.CertPool, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, rdsBundleURL, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	bundle, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK || !roots.AppendCertsFromPEM(bundle) {
		return nil, fmt.Errorf("the answer (%s) holds no certificate", response.Status)
	}
	return roots, nil
}
