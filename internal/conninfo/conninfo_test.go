package conninfo_test

import (
	"errors"
	"maps"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/conninfo"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]conninfo.Keywords{
		"":                                       {},
		" host = 127.0.0.1\n port=1 ":            {"host": "127.0.0.1", "port": "1"},
		`password='it\'s \\ two' user=a\ b`:      {"password": `it's \ two`, "user": "a b"},
		"password='' dbname=x'y dbname=z user=":  {"password": "", "dbname": "z", "user": ""},
		"postgresql://":                          {},
		"postgres://u:p%40+s@[::1]:2/d%2Fb":      {"user": "u", "password": "p@+s", "host": "::1", "port": "2", "dbname": "d/b"},
		"postgres://localhost:1,127.0.0.1:2?a=b": {"host": "localhost,127.0.0.1", "port": "1,2", "a": "b"},
		"postgresql:///d?host=%2Frun&port=3":     {"host": "/run", "port": "3", "dbname": "d"},
	} {
		if got, err := conninfo.Parse(text); err != nil || !maps.Equal(got, want) {
			t.Errorf("%q gives %q, %v; want %q", text, got, err, want)
		}
	}
	for _, text := range []string{"password=two words", "password='open", "postgres://localhost?flag", "postgres://u:%zz@localhost"} {
		if _, err := conninfo.Parse(text); !errors.Is(err, conninfo.ErrInvalid) {
			t.Errorf("%q gives the error %v", text, err)
		}
	}
}

func TestIsLocal(t *testing.T) {
	for host, want := range map[string]bool{"": true, "/run": true, "LocalHost": true, "127.0.0.2": true, "::1": true, "far.invalid": false, "far.invalid,::1": true} {
		if got := (conninfo.Keywords{"host": host}).IsLocal(); got != want {
			t.Errorf("%q is local: %t", host, got)
		}
	}
}
