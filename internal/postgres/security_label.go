package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// SecurityLabel is one provider's label on an object of the provider's database, or on a server-wide object.
type SecurityLabel struct {
	Provider, ObjectType, ObjectName, Label string
}

// LabelledTypes lists the kinds of object that take a label.
func LabelledTypes() []string {
	return strings.Split("aggregate,column,database,domain,event trigger,foreign table,function,language,large object,materialized view,"+
		"procedure,publication,role,routine,schema,sequence,subscription,table,tablespace,type,view", ",")
}

// LabelledType returns the entry of [LabelledTypes] that a user's spelling means, or "".
func LabelledType(spelling string) string {
	name := strings.TrimPrefix(strings.Join(strings.Fields(strings.ToLower(spelling)), " "), "procedural ")
	if !slices.Contains(LabelledTypes(), name) {
		return ""
	}
	return name
}

// labelledObject is the object that a label is on.
type labelledObject struct {
	// Identity is the object's name as SQL.
	Identity, Owner string
	Label           *string
}

// findLabelledObject takes the object's name as one identifier if there is such an object, and else as a qualified name.
func findLabelledObject(ctx context.Context, r *executor.Reader, l SecurityLabel) (labelledObject, error) {
	kind, name, arguments := LabelledType(l.ObjectType), l.ObjectName, []string(nil)
	if slices.Contains([]string{"aggregate", "function", "procedure", "routine"}, kind) {
		name, arguments, _ = sqltext.SplitSignature(name)
	}
	parent, isParent := map[string]statement.Object{
		"role": roleObject(name), "database": databaseObject(name), "schema": schemaObject(r.Database(), name),
	}[kind]
	f := r.Forecast()
	entry := f.Find(parent)
	for _, parts := range [][]string{{cmp.Or(entry.Stored, name)}, sqltext.SplitName(name)} {
		address := objectAddress(kind, parts, arguments)
		address.Args = append(address.Args, l.Provider)
		address.SQL = fmt.Sprintf(`
			SELECT (pg_identify_object(a.classid, a.objid, a.objsubid)).identity,
				(SELECT pg_get_userbyid(d.refobjid) FROM pg_shdepend d WHERE d.classid = a.classid AND d.objid = a.objid AND d.deptype = 'o' LIMIT 1) AS owner,
				(SELECT label FROM pg_seclabel WHERE (classoid, objoid, objsubid, provider) = (a.classid, a.objid, a.objsubid, $%[2]d::text)
					UNION ALL SELECT label FROM pg_shseclabel WHERE (classoid, objoid, provider) = (a.classid, a.objid, $%[2]d)) AS label
			FROM (%[1]s) a`, address.SQL, len(address.Args))
		found, err := executor.Read[labelledObject](ctx, r, r.Database(), address.On(statement.AdminPathForValues))
		if err != nil && !pgerror.IsUsersMistake(err) && (kind != "database" || !pgerror.HasCode(err, pgerror.InvalidCatalogName)) {
			return labelledObject{}, err
		}
		if len(found) > 0 && !entry.Created {
			if found[0].Owner = futureOwner(f, entry, found[0].Owner); isParent && parts[0] == entry.Stored {
				found[0].Identity = sqltext.Identifier(name)
			}
			return found[0], nil
		}
	}
	switch {
	case f == nil:
		return labelledObject{}, pgerror.NotFound(kind, l.ObjectName)
	case isParent:
		return labelledObject{Identity: sqltext.Identifier(name), Owner: entry.Owner}, nil
	}
	return labelledObject{Identity: l.ObjectName}, nil // A preview assumes that something else in the same apply creates the object.
}

// objectAddress is a query for an object's classid, objid and objsubid. The server's own function locks the object, so a
// table, which others may hold for long, is looked up without that function.
func objectAddress(kind string, parts, arguments []string) statement.Query {
	const relation = `SELECT c.tableoid AS classid, c.oid AS objid, coalesce(a.attnum, 0) AS objsubid
		FROM pg_class c LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attname = $2::name AND NOT a.attisdropped
		WHERE c.oid = to_regclass($1) AND ($2 = '' OR a.attnum IS NOT NULL)`
	switch kind {
	case "table", "view", "materialized view", "foreign table", "sequence":
		return statement.Select(relation, cmp.Or(sqltext.Identifier(parts...), `""`), "")
	case "column":
		last := max(len(parts)-1, 0)
		return statement.Select(relation, cmp.Or(sqltext.Identifier(parts[:last]...), `""`), strings.Join(parts[last:], ""))
	case "type", "domain":
		kind, parts = "type", []string{sqltext.Identifier(parts...)}
	}
	address := statement.Select(`SELECT * FROM pg_get_object_address($1, $2, $3)`, kind, sqltext.Array(parts), sqltext.Array(arguments))
	address.OpensTables = true
	return address
}

// ReadSecurityLabel returns the label's text, or [pgerror.ErrNotFound].
func ReadSecurityLabel(ctx context.Context, r *executor.Reader, like SecurityLabel) (string, error) {
	found, err := findLabelledObject(ctx, r, like)
	switch {
	case err != nil:
		return "", err
	case found.Label == nil:
		return "", pgerror.NotFound("a label on", like.ObjectName)
	}
	return *found.Label, nil
}

// SetSecurityLabel puts a label on an object, over any label that the object has.
func SetSecurityLabel(l SecurityLabel) executor.Write { return changeSecurityLabel(l, false) }

// DropSecurityLabel removes a label.
func DropSecurityLabel(l SecurityLabel) executor.Write { return changeSecurityLabel(l, true) }

func changeSecurityLabel(l SecurityLabel, remove bool) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		object, err := findLabelledObject(ctx, r, l)
		return planSecurityLabel(l, object, remove, r.Database()), err
	}
}
