package provider

import (
	"cmp"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

func withLocaleAttributes(attributes map[string]*schema.Schema) map[string]*schema.Schema {
	const replaces = " A change replaces the database."
	attributes["locale_provider"] = attribute.OneOf(attribute.ServerText("`libc`, `icu` (PostgreSQL 15) or `builtin` (PostgreSQL 17). "+
		"Defaults to the one whose locale is set, or else to the template's."+replaces), postgres.LibcLocales, postgres.ICULocales, postgres.BuiltinLocales)
	attributes["icu_locale"] = attribute.ByMeaning(attribute.ServerText("The locale for `icu`, such as `de-DE`."+replaces), postgres.SameICULocale)
	attributes["icu_rules"] = attribute.ServerText("Further collation rules for `icu`. Needs PostgreSQL 16." + replaces)
	attributes["builtin_locale"] = attribute.ByMeaning(attribute.ServerText("The locale for `builtin`, such as `C.UTF-8`."+replaces), sameOrDefault(postgres.CanonicalLocale))
	return attributes
}

func localeKeys() []string {
	return []string{"locale_provider", "icu_locale", "icu_rules", "builtin_locale"}
}

// localeRules replace a database only if the locale that changes has been read. A state written before the locale attributes existed has no locale
// until its refresh.
func localeRules() schema.CustomizeDiffFunc {
	var (
		exists   = customdiff.Not(customdiff.Creating())
		provider = customdiff.Config("locale_provider")
		rules    resource.Rules
	)
	for _, key := range localeKeys() {
		rules = append(rules, customdiff.When(exists, customdiff.Not(customdiff.Configured(key))).Keep(key))
	}
	isSet := func(key string) customdiff.Condition { return customdiff.Not(customdiff.Config(key).IsEmpty()) } // OpenTofu generates "" for the others.
	hasKeywords := func(locale string) bool { return strings.Contains(locale, "@") }
	return customdiff.All(append(rules, resource.WhenEdited(
		customdiff.When(exists, customdiff.Prior("locale_provider").IsEmpty(), customdiff.Changed(localeKeys()...)).
			Reject("locale_provider", "The state does not have the database's locale yet. Plan without -refresh=false."),
		customdiff.When(exists, customdiff.Changed("icu_locale"), customdiff.Value(customdiff.Prior("icu_locale"), "is a language tag with keywords", func(tag string) bool {
			return strings.Contains(tag, "-u-")
		}), customdiff.Value(customdiff.Planned("icu_locale"), "has keywords after @", hasKeywords)).
			Reject("icu_locale", "It cannot be compared with the language tag that the server has stored. Write it as such a tag, as in de-u-co-phonebk."),
		customdiff.When(exists).ForceNew(localeKeys()...),
		resource.NeverReplacedOverUnknown(localeKeys()...),
		customdiff.When(provider.IsAnyCase(postgres.LibcLocales, postgres.BuiltinLocales)).ZeroIsUnset().Forbid("icu_locale", "icu_rules"),
		customdiff.When(customdiff.Or(provider.IsAnyCase(postgres.LibcLocales, postgres.ICULocales), isSet("icu_locale"), isSet("icu_rules"))).ZeroIsUnset().Forbid("builtin_locale"),
		resource.NeedsServer(15, "locale_provider", provider.IsAnyCase(postgres.ICULocales)),
		resource.NeedsServer(17, "locale_provider", provider.IsAnyCase(postgres.BuiltinLocales)),
		resource.NeedsServer(15, "icu_locale", isSet("icu_locale")),
		resource.NeedsServer(16, "icu_rules", isSet("icu_rules")),
		resource.NeedsServer(17, "builtin_locale", isSet("builtin_locale")),
	))...)
}

func decodeLocale(v attribute.Values) postgres.Locale {
	return postgres.Locale{
		Provider: strings.ToLower(v.Text("locale_provider")), ICU: v.Text("icu_locale"), ICURules: v.Text("icu_rules"), Builtin: v.Text("builtin_locale"),
	}
}

// encodeLocale keeps the ICU locale as spelt on create, because the server rewrites the spelling and the locale never changes.
func encodeLocale(found, stored postgres.Database, into attribute.Map) {
	if sameDatabase := stored.OID == 0 || stored.OID == found.OID; sameDatabase && found.Locale.ICU != "" {
		found.Locale.ICU = cmp.Or(stored.Locale.ICU, found.Locale.ICU)
	}
	into["locale_provider"], into["icu_locale"], into["icu_rules"], into["builtin_locale"] = found.Locale.Provider, found.Locale.ICU, found.Locale.ICURules, found.Locale.Builtin
}
