package postgres

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
)

// surveyed is a group of objects that have the same current privileges and the same initial privileges.
type surveyed struct {
	securables
	Schema string
	// Initial is what initdb or an extension has given, or nil for the built-in privileges.
	Initial acl.List
	// Creator is set for default privileges.
	Creator string
	// OfService says that a managed service owns the objects.
	OfService bool
	// OfExtension says that the objects are part of an extension.
	OfExtension bool
}

// surveySource is a source of securables, with the catalog that has its objects and their type for acldefault.
type surveySource struct{ catalog, aclType, source, condition string }

func surveySQL(sources ...surveySource) string {
	selects := make([]string, len(sources))
	for i, s := range sources {
		// pg_catalog has thousands of objects that still have their initial privileges, so the query skips those objects.
		selects[i] = `SELECT o.key::text COLLATE "C" AS schema, o.kind::text, o.name::text COLLATE "C", o.detail::text COLLATE "C", o.owner, o.acl, i.initprivs AS initial,
			untouchable IS TRUE AS untouchable,
			o.oid IN (SELECT objid FROM pg_depend WHERE classid = '` + s.catalog + `'::regclass AND deptype = 'e') AS ofextension
			FROM (` + s.source + `) o (key, kind, name, detail, owner, acl, oid, number)
			LEFT JOIN pg_init_privs i ON (i.classoid, i.objoid, i.objsubid) = ('` + s.catalog + `'::regclass, o.oid, o.number), ` + untouchable + `
			WHERE o.acl IS NOT NULL AND ` + s.condition + `
				AND (o.key <> 'pg_catalog' OR o.acl <> coalesce(i.initprivs, acldefault('` + s.aclType + `', o.owner)))`
	}
	return `SELECT 'objects' AS key, o.schema, o.kind, o.untouchable, o.ofextension, pg_get_userbyid(o.owner) AS owner, NULL AS creator, o.owner IN (` + serviceOwners + `) AS ofservice,
			(` + explodeACL + `) AS acl, (` + strings.Replace(explodeACL, "o.acl", "o.initial", 1) + `) AS initial,
			json_agg(o.name) AS names, json_agg(o.detail) FILTER (WHERE o.detail IS NOT NULL) AS details
		FROM (` + strings.Join(selects, " UNION ALL ") + `) o GROUP BY o.schema, o.kind, o.owner, o.acl, o.initial, o.untouchable, o.ofextension`
}

func databaseSurvey() executor.Catalog[surveyed] {
	const inSchemas = `o.key IN (TABLE schema_names)`
	return executor.Catalog[surveyed]{SQL: `WITH schema_names AS (SELECT nspname FROM pg_namespace WHERE oid IN (` + usersSchemas + `) OR nspname = 'pg_catalog') ` + surveySQL(
		surveySource{"pg_namespace", "n", schemaSource, inSchemas}, surveySource{"pg_class", "r", relationsSource, inSchemas},
		surveySource{"pg_class", "c", columnsSource, inSchemas}, surveySource{"pg_proc", "f", routinesSource, inSchemas},
		surveySource{"pg_type", "T", grantableTypesSource, inSchemas}, surveySource{"pg_language", "l", languageSource, "true"},
		surveySource{"pg_foreign_data_wrapper", "F", wrapperSource, "true"}, surveySource{"pg_foreign_server", "S", serverSource, "true"},
	) + `
		UNION ALL SELECT 'defaults', n.nspname, ` + defaultACLType + `, false, false, pg_get_userbyid(defaclrole), pg_get_userbyid(defaclrole), false, (` + explodeACL + `), NULL, '[""]', NULL
		FROM (SELECT *, defaclacl AS acl FROM pg_default_acl) o LEFT JOIN pg_namespace n ON n.oid = defaclnamespace
		WHERE defaclobjtype <> 'L' AND defaclrole NOT IN (` + serviceOwners + `) AND (n.oid IS NULL OR n.nspname IN (TABLE schema_names))`}
}

func serverSurvey(withParameters bool) executor.Catalog[surveyed] {
	sources := []surveySource{
		{"pg_database", "d", databaseSource, `o.oid IN (` + usersDatabases + ` AND datconnlimit <> -2 AND ` + mayEnter + `)`},
		{"pg_tablespace", "t", tablespaceSource, "true"},
	}
	if withParameters {
		sources = append(sources, surveySource{"pg_parameter_acl", "p", `SELECT parname, 'parameter', parname, NULL, 10::oid, paracl, oid, 0 FROM pg_parameter_acl`, "true"})
	}
	return executor.Catalog[surveyed]{SQL: surveySQL(sources...)}
}

// GrantsOnServer returns the fewest grants that give the privileges on databases, tablespaces and parameters.
func GrantsOnServer(ctx context.Context, r *executor.Reader) ([]Grant, error) {
	server, err := r.Server(ctx, r.Database())
	if err != nil {
		return nil, err
	}
	return surveyGrants(ctx, r, serverSurvey(server.AtLeast(15)), r.Database(), "objects")
}

// GrantsInDatabase returns the fewest grants that give the privileges on what a database holds.
func GrantsInDatabase(ctx context.Context, r *executor.Reader, database string) ([]Grant, error) {
	return surveyGrants(ctx, r, databaseSurvey(), database, "objects")
}

// DefaultPrivilegesInDatabase returns the default privileges that differ from the built-in ones.
func DefaultPrivilegesInDatabase(ctx context.Context, r *executor.Reader, database string) ([]Grant, error) {
	return surveyGrants(ctx, r, databaseSurvey(), database, "defaults")
}

func surveyGrants(ctx context.Context, r *executor.Reader, survey executor.Catalog[surveyed], database, key string) ([]Grant, error) {
	await := survey.Start(ctx, r, database, key)
	serviceRoles, errRoles := itemNames(ctx, r, serviceRoleItem)
	groups, err := await()
	defaults, _ := survey.Start(ctx, r, database, "defaults")() // This query is the same as above, so await has the error.
	grants := fewestGrants(database, groups, defaults, serviceRoles, r.KnownServer().Major)
	slices.SortFunc(grants, func(a, b Grant) int {
		return cmp.Or(cmp.Compare(a.Database, b.Database), cmp.Compare(a.Schema, b.Schema), cmp.Compare(a.Role, b.Role), cmp.Compare(a.String(), b.String()))
	})
	return grants, cmp.Or(errRoles, err)
}
