package postgres

import (
	"cmp"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// The locale providers.
const (
	LibcLocales    = "libc"
	ICULocales     = "icu"
	BuiltinLocales = "builtin"
)

// Locale is a database's locale provider, with what that provider needs. In a new database, an empty field is the template's.
type Locale struct{ Provider, ICU, ICURules, Builtin string }

// localeOfDatabase reads j, a row of pg_database as JSON, because its columns depend on the version.
const localeOfDatabase = `json_build_object(
	'provider', CASE j->>'datlocprovider' WHEN 'i' THEN 'icu' WHEN 'b' THEN 'builtin' ELSE 'libc' END, 'icurules', j->>'daticurules',
	CASE j->>'datlocprovider' WHEN 'b' THEN 'builtin' ELSE 'icu' END, coalesce(j->>'datlocale', j->>'daticulocale'))`

// options returns the options of CREATE DATABASE, some of them empty.
func (l Locale) options(server statement.Server) [][2]string {
	switch {
	case l.ICU != "" || l.ICURules != "":
		l.Provider = cmp.Or(l.Provider, ICULocales)
	case l.Builtin != "":
		l.Provider = cmp.Or(l.Provider, BuiltinLocales)
	case l.Provider == LibcLocales && !server.AtLeast(15): // It is the only one.
		l.Provider = ""
	}
	return [][2]string{{"LOCALE_PROVIDER", l.Provider}, {"ICU_LOCALE", l.ICU}, {"ICU_RULES", l.ICURules}, {"BUILTIN_LOCALE", l.Builtin}}
}

// SameICULocale compares two locales as ICU reads them, so de_DE.utf8 is de-DE.
func SameICULocale(a, b string) bool {
	tag := func(locale string) string {
		name, keywords, _ := strings.Cut(strings.ToLower(strings.TrimSpace(locale)), "@")
		name, _, _ = strings.Cut(name, ".")
		return strings.ReplaceAll(name, "_", "-") + "@" + keywords
	}
	return tag(a) == tag(b)
}
