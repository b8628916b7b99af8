// Package conninfo reads a libpq connection string, with none of the defaults that libpq or pgx would take from the
// environment: a subscription's conninfo is meant for the subscriber's machine, not for this one.
package conninfo

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Keywords holds connection parameters by their libpq keyword.
type Keywords map[string]string

// ErrInvalid quotes nothing, because any part of a malformed string may be a piece of a password.
var ErrInvalid = errors.New("conninfo is not a valid connection string")

var (
	pair    = regexp.MustCompile(`(?s)^\s*(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^\s'\\]|\\.)(?:[^\s\\]|\\.)*|$))`)
	escaped = regexp.MustCompile(`(?s)\\(.)`)
	uri     = regexp.MustCompile(`(?s)^postgres(?:ql)?://(?:([^:@/]*)(?::([^@/]*))?@)?([^/?]*)(?:/([^?]*))?(?:\?(.*))?$`)
	address = regexp.MustCompile(`(?s)^(?:\[([^\]]*)\]|([^:]*))(?::(.*))?$`)
)

// Parse takes the keyword form or a URI.
func Parse(text string) (Keywords, error) {
	if parts := uri.FindStringSubmatch(text); parts != nil {
		return parseURI(parts[1], parts[2], parts[3], parts[4], parts[5])
	}
	k := Keywords{}
	for strings.TrimSpace(text) != "" {
		match := pair.FindStringSubmatch(text)
		if match == nil {
			return nil, ErrInvalid
		}
		k[match[1]], text = escaped.ReplaceAllString(match[2]+match[3], "$1"), text[len(match[0]):]
	}
	return k, nil
}

func parseURI(user, password, addresses, database, query string) (Keywords, error) {
	var hosts, ports []string
	for each := range strings.SplitSeq(addresses, ",") {
		parts := address.FindStringSubmatch(each)
		if parts == nil {
			return nil, ErrInvalid
		}
		hosts, ports = append(hosts, parts[1]+parts[2]), append(ports, parts[3])
	}
	k := Keywords{"user": user, "password": password, "host": strings.Join(hosts, ","), "port": strings.Join(ports, ","), "dbname": database}
	for parameter := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		keyword, value, found := strings.Cut(parameter, "=")
		if !found {
			return nil, ErrInvalid
		}
		k[keyword] = value
	}
	for keyword, value := range k {
		var err error
		if k[keyword], err = url.PathUnescape(value); err != nil {
			return nil, ErrInvalid
		} else if strings.Trim(value, ",") == "" {
			delete(k, keyword)
		}
	}
	return k, nil
}

// User is the role to log in as. libpq's default is the account that the server runs under, which is nearly always postgres.
func (k Keywords) User() string { return cmp.Or(k["user"], "postgres") }

// Database is the database to enter.
func (k Keywords) Database() string { return cmp.Or(k["dbname"], k.User()) }

// Port is the port, or a list of ports.
func (k Keywords) Port() string { return cmp.Or(k["port"], "5432") }

// Host is the name, the address or the socket directory, or a list of those. It is empty for the default socket.
func (k Keywords) Host() string { return cmp.Or(k["hostaddr"], k["host"]) }

// IsLocal reports whether the string names the machine that it is used on, whichever machine that is.
func (k Keywords) IsLocal() bool {
	return k["service"] == "" && slices.ContainsFunc(strings.Split(k.Host(), ","), func(host string) bool {
		ip := net.ParseIP(host)
		return host == "" || strings.ContainsAny(host[:1], "/@") || strings.EqualFold(host, "localhost") || ip.IsLoopback() || ip.IsUnspecified()
	})
}
