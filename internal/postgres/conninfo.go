package postgres

import (
	"errors"
	"net/url"
	"regexp"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
)

var connInfoPassword = regexp.MustCompile(`password\s*=\s*(?:'((?:[^'\\]|\\.)*)'|([^\s&]+))|://[^:@/]*:(.*)@`)

// connInfoSecrets lists a connection string and each form of its password.
func connInfoSecrets(connInfo string) []string {
	secrets := []string{connInfo}
	for _, match := range connInfoPassword.FindAllStringSubmatch(connInfo, -1) {
		password := strings.Join(match[1:], "")
		unescaped, _ := url.PathUnescape(password) // A password that is not percent-encoded has only one form.
		secrets = append(secrets, password, unescaped)
	}
	return secrets
}

// misreadPassword matches a password that libpq ends too early, and whose rest it then takes for a host, a port, a
// database or another keyword's value.
var misreadPassword = regexp.MustCompile(`(?s)^\s*[\w+]+://[^@]*(?:@.*|:.*[/?].*)@|[?&]password=[^&]*&(?:[^=]*$|[^=]*&)|^\s*[\w+]+:/[^/].*@` +
	`|[?&]password=.*@|^\s*[\w+]+://[^@/?\[]*:\d*[^\d@/?,][^@]*$`)

// WithoutPassword drops the server's message where it may quote a piece of a password, which no search for the whole one finds.
func WithoutPassword(connInfo string, err error) error {
	switch {
	case pgerror.HasCode(err, pgerror.SyntaxError):
		return errors.New("conninfo is not a valid connection string; put a value that holds a space in single quotes, and percent-encode a password in a URI")
	case misreadPassword.MatchString(connInfo) && pgerror.HasCode(err, pgerror.ConnectionFailure, pgerror.InternalError) && !errors.Is(err, pgerror.ErrUnconfirmed):
		return errors.New("could not connect to the publisher; if the password in conninfo holds any of @ / ? &, percent-encode it")
	}
	return err
}
