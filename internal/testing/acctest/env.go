// Package acctest runs acceptance tests: the real Terraform, the provider as built, and a
// PostgreSQL server for each test.
//
//	e := acctest.New(t)
//	e.Case("slot-lost-logical")
//	e.Converge()
//	e.Drift()
//	e.Plan().Expect(acctest.Changes{"postgresql_replication_slot.feed": acctest.Replace}).Apply()
//	e.Expect("postgres", "SELECT wal_status FROM pg_replication_slots", "reserved")
//	e.ExpectEmptyPlan()
//
// Every method fails the test if it cannot do its work. The environment chooses what is tested:
//
//	TEST_ADMIN=managed       log in as a managed service's admin rather than the superuser
//	TEST_ADMIN=rds           the same, on a server with the habits of rds, supabase or neon
//	TEST_SECOND_PASS=1       skip the tests that always log in as the superuser
//	TEST_POSTGRES=18         a PostgreSQL from conda-forge; or TEST_POSTGRES_BIN, a folder
//	TEST_TERRAFORM=opentofu  a conda-forge package; or TF_ACC_TERRAFORM_PATH, a program
//	TEST_PROVIDER_BINARY     a provider to use rather than building this one
package acctest

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/netproxy"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/workspace"
)

// Source is the provider's address.
const Source = workspace.Source

type tools struct {
	terraform toolchain.Terraform
	postgres  toolchain.Postgres
	provider  string
	root      string
}

// findTools builds the provider once for all the tests of a package.
var findTools = sync.OnceValues(func() (tools, error) {
	ctx := context.Background()
	terraform, terraformErr := toolchain.FindTerraform(ctx)
	postgres, postgresErr := toolchain.FindPostgres(ctx)
	provider, providerErr := toolchain.Provider(ctx)
	root, rootErr := toolchain.Root(ctx)
	return tools{terraform, postgres, provider, root}, errors.Join(terraformErr, postgresErr, providerErr, rootErr)
})

// Env is one test's server and Terraform working directory.
type Env struct {
	*Server

	t           *testing.T
	tools       tools
	options     options
	workspace   *workspace.Workspace
	provider    map[string]string
	second      *Server
	proxy       *netproxy.Proxy
	fixture     string
	plans       int
	initPending bool
}

// New marks the test as parallel, starts a server and points the provider at it.
func New(t *testing.T, with ...Option) *Env {
	t.Helper()
	o := newOptions(t, with)
	if !o.serial {
		t.Parallel()
	}
	found, err := findTools()
	if err == nil && o.terraform != "" {
		if found.terraform, err = toolchain.CondaTerraform(t.Context(), o.terraform); errors.Is(err, toolchain.ErrNoConda) {
			t.Skip(err)
		}
	}
	e := &Env{t: t, tools: found, options: o}
	e.check(err)
	if o.service != "" {
		o.modules, o.server.Settings["service.imitate"] = append(o.modules, "service"), o.service
	}
	for _, name := range o.modules {
		o.server.Files[name+".so"], err = toolchain.ServerModule(t.Context(), found.postgres, name)
		e.check(err)
	}
	if preloaded := o.server.Settings["shared_preload_libraries"]; preloaded != "" {
		o.modules = slices.Insert(o.modules, 0, preloaded)
	}
	o.server.Settings["shared_preload_libraries"] = strings.Join(o.modules, ",")
	e.Server = startServer(t, found.postgres, o.server)
	e.workspace, err = workspace.New(found.terraform, t.TempDir())
	e.check(err)

	// Making the keys for TLS between Terraform and the provider would take half of a test's time.
	e.Setenv("TF_DISABLE_PLUGIN_TLS", "1")
	e.Setenv("GOGC", "400")
	if e.initPending = o.mirror || !found.terraform.AtLeast("0.14"); e.initPending {
		e.Mirror(Source, "0.1.0", found.provider)
	} else {
		e.check(e.workspace.Override(found.provider))
	}
	if o.logLevel != "" {
		e.Setenv("TF_LOG", o.logLevel)
		e.Setenv("TF_LOG_PATH", filepath.Join(e.Dir(), "terraform.log"))
	}

	e.provider = workspace.Login(e.Port)
	if o.login != pgserver.Superuser {
		e.provider["username"], e.provider["superuser"] = strconv.Quote(o.login), "false"
	}
	if o.managed {
		e.createManagedAdmin()
	}
	if o.server.TLS {
		e.provider["sslmode"] = `"require"`
	}
	maps.Copy(e.provider, o.provider)
	e.check(e.workspace.WriteProvider(Source, e.provider))
	return e
}

func (e *Env) check(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

// Admin returns the role that the provider logs in as.
func (e *Env) Admin() string { return e.options.login }

// Managed reports whether the provider logs in as a managed service's admin.
func (e *Env) Managed() bool { return e.options.managed }

// Terraform returns the program under test.
func (e *Env) Terraform() toolchain.Terraform { return e.tools.terraform }

// ProviderBinary returns the path of the provider under test.
func (e *Env) ProviderBinary() string { return e.tools.provider }

// Dir returns the working directory.
func (e *Env) Dir() string { return e.workspace.Dir }

// Config replaces main.tf. The terraform and provider blocks are in provider.tf.
func (e *Env) Config(hcl string) {
	e.t.Helper()
	e.WriteFile("main.tf", hcl)
}

// WriteFile writes a file in the working directory.
func (e *Env) WriteFile(name, content string) {
	e.t.Helper()
	e.check(e.workspace.Write(name, content))
}

// ReadFile reads a file in the working directory.
func (e *Env) ReadFile(name string) string {
	e.t.Helper()
	content, err := os.ReadFile(filepath.Join(e.Dir(), name))
	e.check(err)
	return string(content)
}

// SetProvider changes an attribute of the provider block, as the option [Provider] does.
func (e *Env) SetProvider(name, hcl string) {
	e.t.Helper()
	e.provider[name] = hcl
	e.check(e.workspace.WriteProvider(Source, e.provider))
}

// Setenv sets a variable for Terraform and the provider, which inherit only PATH.
func (e *Env) Setenv(name, value string) { e.workspace.Env[name] = value }

// Mirror lets [Env.Init] install another provider, given its full address.
func (e *Env) Mirror(source, version, binary string) {
	e.t.Helper()
	e.check(e.workspace.Mirror(source, version, binary))
}

// ProviderLog returns what Terraform and the provider have logged. It needs the option [Log].
func (e *Env) ProviderLog() string {
	e.t.Helper()
	return e.ReadFile("terraform.log")
}

// SecondServer returns another server, started on first use, that accepts any password. The exception is the role feeder,
// because an admin that is no superuser may subscribe only with a password that is checked.
func (e *Env) SecondServer() *Server {
	e.t.Helper()
	if e.second == nil {
		e.second = startServer(e.t, e.tools.postgres, pgserver.Options{
			HBA: []string{"host all feeder 127.0.0.1/32 scram-sha-256", "host all all 127.0.0.1/32 trust", "host replication all 127.0.0.1/32 trust"},
		})
	}
	return e.second
}

// Proxy returns a proxy in front of the server. From the first call on, the provider uses it.
func (e *Env) Proxy() *netproxy.Proxy {
	e.t.Helper()
	if e.proxy == nil {
		proxy, err := netproxy.Start(e.t.Context(), e.Addr(), 0)
		e.check(err)
		e.t.Cleanup(proxy.Close)
		e.proxy = proxy
		e.SetProvider("port", strconv.Itoa(proxy.Port))
	}
	return e.proxy
}

// RequireServer skips a test of a feature that came with the given major version of PostgreSQL.
func (e *Env) RequireServer(major int) {
	e.t.Helper()
	if e.Major() < major {
		e.t.Skipf("tests a feature of PostgreSQL %d, and the server is %s", major, e.Postgres.Version)
	}
}

// RequireTerraform skips a test of a feature that came with the given version of Terraform.
func (e *Env) RequireTerraform(version string) {
	e.t.Helper()
	if !e.tools.terraform.AtLeast(version) {
		e.t.Skipf("tests a feature of Terraform %s, and this is %s", version, e.tools.terraform)
	}
}
