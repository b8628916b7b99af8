package connect

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
)

// azureMargin is how long a token must still be valid to be reused.
const azureMargin = 5 * time.Minute

// azureCloud returns the cloud that a host is in, and the scope of a token for PostgreSQL there.
func azureCloud(host string) (_ cloud.Configuration, scope string) {
	found, domain := cloud.AzurePublic, "windows.net"
	for suffix, national := range map[string]cloud.Configuration{"usgovcloudapi.net": cloud.AzureGovernment, "chinacloudapi.cn": cloud.AzureChina} {
		if strings.HasSuffix(strings.TrimSuffix(strings.ToLower(host), "."), "."+suffix) {
			found, domain = national, suffix
		}
	}
	return found, "https://ossrdbms-aad.database." + domain + "/.default"
}

// azureTokens checks the token's life before each login and renews it near its
// end. It keeps the token itself because the Azure CLI credential does not,
// and would start that program for every connection.
func azureTokens(identity AzureIdentity, host string) (tokenFunc, error) {
	hostCloud, scope := azureCloud(host)
	// The tenant of azure_tenant_id may differ from that of the AZURE_* variables.
	options := &azidentity.DefaultAzureCredentialOptions{TenantID: identity.TenantID, AdditionallyAllowedTenants: []string{identity.TenantID}}
	if os.Getenv("AZURE_AUTHORITY_HOST") == "" {
		options.Cloud = hostCloud
	}
	credential, err := azidentity.NewDefaultAzureCredential(options)
	if err != nil {
		return nil, fmt.Errorf("azure_identity_auth cannot load the Azure configuration: %w", err)
	}
	var (
		mu    sync.Mutex
		token azcore.AccessToken
	)
	return func(ctx context.Context) (string, error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Until(token.ExpiresOn) < azureMargin {
			fresh, err := credential.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{scope}, TenantID: identity.TenantID})
			if err != nil {
				return "", fmt.Errorf("azure_identity_auth got no token (check azure_tenant_id, and the AZURE_* variables or az login): %w", err)
			}
			token = fresh
		}
		return token.Token, nil
	}, nil
}
