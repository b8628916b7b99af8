package connect

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestAzureManagedIdentity(t *testing.T) {
	isolate(t)
	var resources record
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		resources.add(r.FormValue("resource"))
		_, _ = fmt.Fprintf(w, `{"access_token": "entra-token-%d", "expires_on": "%d", "token_type": "Bearer"}`,
			len(resources.all()), time.Now().Add(time.Minute).Unix())
	}))
	defer endpoint.Close()
	t.Setenv("IDENTITY_ENDPOINT", endpoint.URL)
	t.Setenv("IDENTITY_HEADER", "fake")
	t.Setenv("AZURE_TOKEN_CREDENTIALS", "ManagedIdentityCredential")

	s, tokens := tokenGate(t)
	s.Azure = &AzureIdentity{TenantID: "tenant"}
	logIn(t, New(s), 2)
	if got := tokens.all(); !slices.Equal(got, []string{"entra-token-1", "entra-token-2"}) {
		t.Errorf("logged in with %q, want a token near its end to be renewed", got)
	}
	if got := resources.all()[0]; got != "https://ossrdbms-aad.database.windows.net" {
		t.Errorf("asked for a token for %s", got)
	}
	s.Username = "stranger"
	wantHidden(t, wantFailure(t, s, "azure_identity_auth"), "entra-token")
}

func TestAzureCLI(t *testing.T) {
	home := isolate(t)
	az := write(t, fmt.Sprintf("#!/bin/sh\necho \"$@\" >> \"$HOME/calls\"\necho '{\"accessToken\": \"cli-token\", \"expires_on\": %d}'\n",
		time.Now().Add(time.Hour).Unix()), home, "bin", "az")
	if err := os.Chmod(az, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", home+"/bin")
	t.Setenv("AZURE_TOKEN_CREDENTIALS", "AzureCLICredential")

	s, tokens := tokenGate(t)
	s.Azure = &AzureIdentity{TenantID: "my-tenant"}
	logIn(t, New(s), 2)
	if got := tokens.all(); !slices.Equal(got, []string{"cli-token", "cli-token"}) {
		t.Errorf("logged in with %q", got)
	}
	if calls := string(must(os.ReadFile(home + "/calls"))); strings.Count(calls, "--tenant my-tenant") != 1 {
		t.Errorf("az was called with %q, want one call for the tenant", calls)
	}
}

func TestAzureWithoutCredentials(t *testing.T) {
	isolate(t)
	s, _ := tokenGate(t)
	s.Azure = &AzureIdentity{TenantID: "tenant"}
	_ = wantFailure(t, s, "azure_identity_auth got no token", "azure_tenant_id")
}

func TestAzureScopeFollowsTheHostsCloud(t *testing.T) {
	for host, want := range map[string]string{
		"db.postgres.database.azure.com":          "https://login.microsoftonline.com/ https://ossrdbms-aad.database.windows.net/.default",
		"10.0.0.4":                                "https://login.microsoftonline.com/ https://ossrdbms-aad.database.windows.net/.default",
		"DB.postgres.database.USGovCloudAPI.net.": "https://login.microsoftonline.us/ https://ossrdbms-aad.database.usgovcloudapi.net/.default",
		"db.postgres.database.chinacloudapi.cn":   "https://login.chinacloudapi.cn/ https://ossrdbms-aad.database.chinacloudapi.cn/.default",
	} {
		if found, scope := azureCloud(host); found.ActiveDirectoryAuthorityHost+" "+scope != want {
			t.Errorf("%s: got %s and %s, want %s", host, found.ActiveDirectoryAuthorityHost, scope, want)
		}
	}
}
