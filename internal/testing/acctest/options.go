package acctest

import (
	"fmt"
	"os"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

// Option varies an [Env].
type Option func(*options)

type options struct {
	server   pgserver.Options
	provider map[string]string
	login    string
	managed  bool
	mirror   bool
	service  string
	// terraform is a conda-forge package, or "" for the program under test.
	terraform string
	modules   []string
	serial    bool
	// pinned says that the test has chosen the superuser, and varies that it depends on the server's version all the same.
	pinned, varies bool
	logLevel       string
}

func newOptions(t *testing.T, with []Option) options {
	t.Helper()
	o := options{
		server:   pgserver.Options{Settings: map[string]string{}, Files: map[string][]byte{}},
		provider: map[string]string{},
	}
	switch admin := os.Getenv("TEST_ADMIN"); admin {
	case "", "superuser":
		Superuser()(&o)
	case "managed":
		Managed()(&o)
	case RDS, Supabase, Neon:
		Service(admin)(&o)
	default:
		t.Fatalf("TEST_ADMIN is %q: set it to superuser, managed, rds, supabase or neon", admin)
	}
	for _, option := range with {
		option(&o)
	}
	if o.pinned && !o.varies && os.Getenv("TEST_SECOND_PASS") != "" {
		t.Skip("the first pass has run this test, with the same admin")
	}
	return o
}

// Superuser logs the provider in as the superuser whatever TEST_ADMIN says.
func Superuser() Option {
	return func(o *options) { o.login, o.managed, o.service, o.pinned = pgserver.Superuser, false, "", true }
}

// EveryVersion has a test with the option [Superuser] run under TEST_SECOND_PASS too.
func EveryVersion() Option {
	return func(o *options) { o.varies = true }
}

// Managed logs the provider in as [ManagedAdmin] whatever TEST_ADMIN says, on the service that TEST_ADMIN names, if any.
func Managed() Option {
	return func(o *options) { o.login, o.managed = ManagedAdmin, true }
}

// The services that a server can imitate.
const (
	RDS      = "rds"
	Supabase = "supabase"
	Neon     = "neon"
)

// Service is [Managed] on a server with the habits of a service, or with "" of none.
func Service(name string) Option {
	return func(o *options) { o.login, o.managed, o.service = ManagedAdmin, true, name }
}

// Login logs the provider in, with superuser = false, as a role that the test creates. The role
// needs no password.
func Login(role string) Option {
	return func(o *options) {
		o.login, o.managed = role, false
		HBA(fmt.Sprintf(`host all "%s" 127.0.0.1/32 trust`, role))(o)
	}
}

// Provider sets an attribute of the provider block to an HCL expression, such as `1` or `"require"`.
// A value in braces is a nested block, and "" leaves the attribute out.
func Provider(name, hcl string) Option { return func(o *options) { o.provider[name] = hcl } }

// Setting sets a server parameter.
func Setting(name, value string) Option { return func(o *options) { o.server.Settings[name] = value } }

// ServerFile puts a file in the server's data folder, which is also the server's working directory.
func ServerFile(name string, content []byte) Option {
	return func(o *options) { o.server.Files[name] = content }
}

// Labels loads a security label provider, "anylabel", that accepts every label.
func Labels() Option { return func(o *options) { o.modules = append(o.modules, "anylabel") } }

// HBA puts lines at the top of pg_hba.conf.
func HBA(lines ...string) Option {
	return func(o *options) { o.server.HBA = append(o.server.HBA, lines...) }
}

// TLS turns on TLS in the server, and sslmode = "require" in the provider.
func TLS() Option { return func(o *options) { o.server.TLS = true } }

// Log sets TF_LOG, such as "TRACE", for [Env.ProviderLog].
func Log(level string) Option { return func(o *options) { o.logLevel = level } }

// Installed has init install the provider from a mirror, as a user's is, in place of a development
// override. Init runs by itself before the first command other than "init" and "state".
func Installed() Option { return func(o *options) { o.mirror = true } }

// Serial leaves the test as it is, so that it can call [New] again or use t.Setenv.
func Serial() Option { return func(o *options) { o.serial = true } }

// Terraform runs a conda-forge package, such as "terraform=1.15", whatever TEST_TERRAFORM says. Without conda the test is skipped.
func Terraform(spec string) Option { return func(o *options) { o.terraform = spec } }
