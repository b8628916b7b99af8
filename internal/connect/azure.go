package connect

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
)

const (
	azureScope = "https://ossrdbms-aad.database.windows.net/.default"
	// azureMargin is the least life that a token must have left to be used again.
	azureMargin = 5 * time.Minute
)

// azureTokens checks the token's life before each login and renews it near its
// end. It keeps the token itself because the Azure CLI credential does not,
// and would start that program for every connection.
func azureTokens(identity AzureIdentity) (tokenFunc, error) {
	credential, err := azidentity.NewDefaultAzureCredential(&azidentity.DefaultAzureCredentialOptions{TenantID: identity.TenantID})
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
			fresh, err := credential.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{azureScope}})
			if err != nil {
				return "", fmt.Errorf("azure_identity_auth got no token (check azure_tenant_id, and the AZURE_* variables or az login): %w", err)
			}
			token = fresh
		}
		return token.Token, nil
	}, nil
}
