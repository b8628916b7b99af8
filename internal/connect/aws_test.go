package connect

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

// fakeSTS grants the role "deployer" with credentials that are about to run
// out, and records who asked.
func fakeSTS(t *testing.T) *record {
	t.Helper()
	callers := new(record)
	sts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.FormValue("RoleArn"), "/deployer") || r.FormValue("RoleSessionName") != "TerraformPostgresqlProvider" {
			http.Error(w, "<ErrorResponse><Error><Code>ExpiredToken</Code><Message>expired</Message></Error></ErrorResponse>", http.StatusForbidden)
			return
		}
		callers.add(r.Header.Get("Authorization"))
		_, _ = fmt.Fprintf(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>ROLEKEY%d</AccessKeyId>
			<SecretAccessKey>fake</SecretAccessKey><SessionToken>fake</SessionToken><Expiration>%s</Expiration>
			</Credentials></AssumeRoleResult></AssumeRoleResponse>`, len(callers.all()), time.Now().Add(30*time.Second).UTC().Format(time.RFC3339))
	}))
	t.Cleanup(sts.Close)
	t.Setenv("AWS_ENDPOINT_URL", sts.URL)
	return callers
}

func TestRDSTokens(t *testing.T) {
	home := isolate(t)
	callers := fakeSTS(t)
	write(t, "[profile work]\nregion = eu-west-1\naws_access_key_id = PROFILEKEY\naws_secret_access_key = fake\n", home, "config")
	t.Setenv("AWS_CONFIG_FILE", home+"/config")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", home+"/absent")
	const role = "arn:aws:iam::000000000000:role/"

	for name, c := range map[string]struct {
		identity AWSIdentity
		signers  []string
	}{
		"profile":                      {AWSIdentity{Profile: "work"}, []string{"PROFILEKEY/.*/eu-west-1/rds-db"}},
		"region beats the profile's":   {AWSIdentity{Profile: "work", Region: "us-east-2"}, []string{"PROFILEKEY/.*/us-east-2/"}},
		"role is renewed as it lapses": {AWSIdentity{Profile: "work", Region: "us-east-2", RoleARN: role + "deployer"}, []string{"ROLEKEY1/.*/us-east-2/", "ROLEKEY2/"}},
	} {
		t.Run(name, func(t *testing.T) {
			s, tokens := tokenGate(t)
			s.AWS = &c.identity
			logIn(t, New(s), len(c.signers))
			for i, signer := range c.signers {
				token := must(url.Parse("https://" + tokens.all()[i]))
				query := token.Query()
				if token.Host != fmt.Sprintf("127.0.0.1:%d", s.Port) || query.Get("DBUser") != "app" ||
					!regexp.MustCompile(signer).MatchString(query.Get("X-Amz-Credential")) {
					t.Errorf("token %d is %s, want one signed by %s", i, token, signer)
				}
			}
		})
	}
	if got := callers.all(); len(got) != 2 || !strings.Contains(got[0], "PROFILEKEY") {
		t.Errorf("STS was called by %q, want the profile twice", got)
	}

	for advice, identity := range map[string]AWSIdentity{
		"check aws_rds_iam_profile":           {Profile: "absent"},
		"set aws_rds_iam_region":              {},
		"has no valid AWS credentials":        {Region: "us-east-2"},
		"check aws_rds_iam_provider_role_arn": {Profile: "work", RoleARN: role + "other"},
	} {
		s, _ := tokenGate(t)
		s.AWS = &identity
		_ = wantFailure(t, s, advice)
	}
	s, _ := tokenGate(t)
	s.AWS, s.Username = &AWSIdentity{Profile: "work"}, "stranger"
	wantHidden(t, wantFailure(t, s, "aws_rds_iam_auth"), "X-Amz-Signature")
}

func TestSchemeAWS(t *testing.T) {
	server := pgserver.ForTest(t, pgserver.Options{TLS: true})
	isolate(t)
	publish := func(bundle string) *record {
		fetched := new(record)
		fakeWeb(t, func(w http.ResponseWriter, r *http.Request) {
			fetched.add("https://" + r.Host + r.URL.Path)
			_, _ = w.Write([]byte(bundle))
		})
		return fetched
	}
	s := superuser(server, func(s *Settings) { s.Scheme, s.SSLMode = SchemeAWS, "disable" })

	fetched := publish(string(must(os.ReadFile(server.RootCert()))))
	d := New(s)
	logIn(t, d, 2)
	if ask(t, d, "postgres", encrypted) != "t" {
		t.Error("sslmode switched TLS off")
	}
	if got := fetched.all(); len(got) != 1 || got[0] != rdsBundleURL {
		t.Errorf("fetched %q, want the bundle once", got)
	}

	publish(certificatePEM(selfSigned("stranger").Certificate[0]))
	_ = wantFailure(t, s, "x509", "sslrootcert")

	fetched = publish("<html>")
	_ = wantFailure(t, s, "set sslrootcert")
	s.RootCert = server.RootCert()
	logIn(t, New(s), 1)
	logIn(t, New(superuser(server)), 1)
	if got := fetched.all(); len(got) != 1 {
		t.Errorf("sslrootcert or the plain scheme fetched the bundle: %q", got)
	}
}
