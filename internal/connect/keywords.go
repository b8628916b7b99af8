package connect

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgservicefile"
)

// keywords holds libpq connection parameters by their keyword.
type keywords map[string]string

// DefaultDatabase returns the database to use when the provider block names
// none: the service's, then PGDATABASE, then "postgres".
func DefaultDatabase() (string, error) {
	k, err := ambientKeywords()
	return k["dbname"], err
}

// ambientKeywords returns the values that apply where [Settings] sets none. pgx reads the same sources, but does not say whether a value
// is the user's or pgx's default, and pgx's defaults (plain text as a fallback, the system's user name) are not the provider's.
func ambientKeywords() (keywords, error) {
	k := keywords{}
	for _, v := range []struct{ keyword, variable, fallback string }{
		{"host", "PGHOST", ""},
		{"hostaddr", "PGHOSTADDR", ""},
		{"port", "PGPORT", "5432"},
		{"dbname", "PGDATABASE", "postgres"},
		{"user", "PGUSER", "postgres"},
		{"password", "PGPASSWORD", ""},
		{"sslmode", "PGSSLMODE", ""},
		{"sslrootcert", "PGSSLROOTCERT", ""},
		{"connect_timeout", "PGCONNECT_TIMEOUT", "180"},
		{"application_name", "PGAPPNAME", "Terraform provider"},
		{"sslcrl", "PGSSLCRL", ""},
		{"sslcrldir", "PGSSLCRLDIR", ""},
		{"requirepeer", "PGREQUIREPEER", ""},
		{"gssencmode", "PGGSSENCMODE", ""},
		{"ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", ""},
	} {
		k.set(v.keyword, cmp.Or(os.Getenv(v.variable), v.fallback))
	}
	name := os.Getenv("PGSERVICE")
	if name == "" {
		return k, nil
	}
	home, _ := os.UserHomeDir() // Without a home, the error below shows the path that was tried.
	path := cmp.Or(os.Getenv("PGSERVICEFILE"), filepath.Join(home, ".pg_service.conf"))
	file, err := pgservicefile.ReadServicefile(path)
	if err != nil {
		return nil, fmt.Errorf("PGSERVICE is %q, but the service file %s cannot be read (check PGSERVICEFILE): %w", name, path, err)
	}
	service, err := file.GetService(name)
	if err != nil {
		return nil, fmt.Errorf("PGSERVICE is %q, but %s has no such service", name, path)
	}
	for keyword, value := range service.Settings {
		k.set(keyword, value)
	}
	k.set("servicefile", path)
	return k, nil
}

// keywords returns the values of s, and takes the rest from the service file, the environment and the defaults.
func (s Settings) keywords() (keywords, error) {
	k, err := ambientKeywords()
	if err != nil {
		return nil, err
	}
	k.set("host", strings.TrimSpace(s.Host))
	k.set("user", s.Username)
	k.set("password", s.Password)
	k.set("sslmode", s.SSLMode)
	k.set("sslrootcert", s.RootCert)
	k.set("sslcert", s.ClientCert)
	k.set("sslkey", s.ClientKey)
	if s.Port != 0 {
		k["port"] = strconv.Itoa(s.Port)
	}
	if s.TimeoutSeconds != 0 {
		k["connect_timeout"] = strconv.Itoa(s.TimeoutSeconds)
	}
	if strings.HasPrefix(k["connect_timeout"], "-") {
		k["connect_timeout"] = "0"
	}
	k["host"] = cmp.Or(k["host"], k["hostaddr"], "localhost")
	if strings.HasPrefix(k["host"], "[") && strings.HasSuffix(k["host"], "]") {
		k["host"] = strings.Trim(k["host"], "[]")
	}
	k["sslmode"] = cmp.Or(strings.ToLower(strings.TrimSpace(k["sslmode"])), "require")
	switch s.Scheme {
	case SchemeAWS:
		k["sslmode"], k["sslrootcert"] = "verify-full", s.RootCert
	case SchemeGCP:
		k.disableTLS() // The connector wraps the whole connection in its own.
	}
	return k, cmp.Or(checkHost(k["host"], s.Scheme), k.checkSupported())
}

// checkHost catches a URL or an endpoint pasted into host, which would
// otherwise fail as a name that DNS does not know.
func checkHost(host string, scheme Scheme) error {
	if filepath.IsAbs(host) {
		return nil
	}
	// The text is not quoted, as it may hold a password.
	name, port, err := net.SplitHostPort(host)
	if _, errPort := strconv.Atoi(port); strings.Contains(host, "://") || strings.ContainsAny(host, "@=") || err == nil && errPort != nil && scheme != SchemeGCP {
		return errors.New("host must be a name, an address or a socket directory, not a URL or a connection string: its other parts go in port, username, password and database")
	}
	if err == nil && scheme != SchemeGCP {
		return fmt.Errorf("host must not include a port: set host = %q and port = %s", name, port)
	}
	return nil
}

// checkSupported refuses the libpq safeguards that pgx lacks, since a
// connection without them is less safe than the user asked for.
func (k keywords) checkSupported() error {
	for _, keyword := range []string{"sslcrl", "sslcrldir", "requirepeer", "gssencmode"} {
		if value := k[keyword]; value != "" && (keyword != "gssencmode" || value == "require") {
			return fmt.Errorf("%s=%s is not supported: unset PG%s, or remove it from the service file", keyword, value, strings.ToUpper(keyword))
		}
	}
	return nil
}

// set stores a value unless it is empty.
func (k keywords) set(keyword, value string) {
	if value != "" {
		k[keyword] = value
	}
}

// connString returns k in libpq's keyword/value form.
func (k keywords) connString() string {
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	var b strings.Builder
	for _, keyword := range slices.Sorted(maps.Keys(k)) {
		fmt.Fprintf(&b, "%s='%s' ", keyword, escape.Replace(k[keyword]))
	}
	return b.String()
}
