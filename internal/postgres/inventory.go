package postgres

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
)

// The inventory lists the objects that users have created, and leaves out those of PostgreSQL, an extension or a managed service. Reading
// the inventory takes one query for the server and one for each database, whichever kinds are asked for.

// Item is one object of the inventory.
type Item struct {
	Database, Schema, Name string
	// Role is the member of a membership, or the role that a setting or a user mapping applies to.
	Role string
	// Details has a function's argument types, or a label's provider and object type.
	Details []string
	// Problem, if set, says why a configuration should not take the object over.
	Problem string
}

// ItemKind is a kind of object in the inventory.
type ItemKind string

// The kinds that belong to the whole server.
const (
	RoleItem         ItemKind = "role"
	MembershipItem   ItemKind = "membership"
	DatabaseItem     ItemKind = "database"
	SettingItem      ItemKind = "setting"
	LogicalSlotItem  ItemKind = "logical slot"
	PhysicalSlotItem ItemKind = "physical slot"
	SubscriptionItem ItemKind = "subscription"
	// LabelItem is in both the server's inventory and each database's.
	LabelItem ItemKind = "label"

	openDatabaseItem ItemKind = "open database"
	serviceRoleItem  ItemKind = "service role"
)

// The kinds that are in a database.
const (
	SchemaItem      ItemKind = "schema"
	ExtensionItem   ItemKind = "extension"
	FunctionItem    ItemKind = "function"
	IndexItem       ItemKind = "index"
	RowSecurityItem ItemKind = "row security"
	PublicationItem ItemKind = "publication"
	ServerItem      ItemKind = "server"
	UserMappingItem ItemKind = "user mapping"
)

// itemSource is the part of an inventory's query that finds one kind of object. The strings are SQL, and an empty column selects NULL.
type itemSource struct {
	kind                                           ItemKind
	database, schema, name, role, details, problem string
	from                                           string
}

func inventory(sources ...itemSource) executor.Catalog[Item] {
	selects := make([]string, len(sources))
	for i, s := range sources {
		column := func(sql, as string) string { return ", (" + cmp.Or(sql, "NULL") + `)::text COLLATE "C" AS ` + as }
		selects[i] = "SELECT '" + string(s.kind) + "' AS key" + column(s.database, "database") + column(s.schema, "schema") + column(s.name, "name") +
			column(s.role, "role") + column(s.problem, "problem") + ", to_json((" + cmp.Or(s.details, "NULL") + ")::text[]) AS details FROM " + s.from
	}
	return executor.Catalog[Item]{SQL: `WITH users_roles AS (` + usersRoles + `), users_schemas AS (` + usersSchemas + `),
		users_databases AS (` + usersDatabases + `), service_owners AS (` + serviceOwners + `) ` + strings.Join(selects, "\nUNION ALL ")}
}

const mayEnter = `has_database_privilege(oid, 'CONNECT')`

func serverInventory() executor.Catalog[Item] {
	const (
		slots = `pg_replication_slots s, to_jsonb(s) j WHERE NOT temporary AND slot_name !~ '^(pg_|azure_|rds_|cloudsql|wal_proposer_slot$|supabase_)'
			AND j->>'synced' IS DISTINCT FROM 'true' AND slot_name NOT IN (SELECT subname FROM pg_subscription WHERE subname = subslotname) AND slot_type = `
		lost = `CASE WHEN j->>'wal_status' = 'lost' OR j->>'invalidation_reason' IS NOT NULL THEN 'it is lost' END`
	)
	return inventory(
		itemSource{kind: RoleItem, name: "rolname", from: `pg_roles WHERE oid IN (TABLE users_roles)`},
		itemSource{kind: serviceRoleItem, name: "rolname", from: `pg_roles WHERE oid IN (` + serviceRoles + `)`},
		itemSource{kind: MembershipItem, name: "pg_get_userbyid(roleid)", role: "pg_get_userbyid(member)", from: `(
			SELECT DISTINCT roleid, member FROM pg_auth_members m JOIN pg_roles r ON r.oid = m.member, to_jsonb(m) j
			WHERE (roleid IN (TABLE users_roles) OR member IN (TABLE users_roles)) AND NOT (` + isImplicitMembership("r") + `)
				AND r.rolname !~ '^` + executor.TemporaryRolePrefix + `') memberships`},
		itemSource{
			kind: DatabaseItem, name: "datname", from: `pg_database WHERE oid IN (TABLE users_databases) AND datname <> 'postgres'`,
			problem: `CASE WHEN datconnlimit = -2 THEN 'it is invalid after an interrupted drop' WHEN NOT ` + mayEnter + ` THEN 'the admin may not connect to it' END`,
		},
		itemSource{kind: openDatabaseItem, name: "datname", from: `pg_database WHERE oid IN (TABLE users_databases) AND datconnlimit <> -2 AND ` + mayEnter},
		itemSource{
			kind: SettingItem, database: "d.datname", role: "r.rolname", name: "split_part(setting, '=', 1)",
			problem: `CASE WHEN setrole = 0 AND setdatabase = 0 THEN 'it is for every role in every database'
				WHEN setdatabase = 0 AND setting ~ '^(statement_timeout|idle_in_transaction_session_timeout)=0+ *[a-z]*$' THEN 'postgresql_role takes 0 for no setting' END`,
			from: `pg_db_role_setting LEFT JOIN pg_roles r ON r.oid = setrole LEFT JOIN pg_database d ON d.oid = setdatabase, unnest(setconfig) setting
				WHERE (setrole = 0 OR setrole IN (TABLE users_roles)) AND (setdatabase = 0 OR setdatabase IN (TABLE users_databases) AND has_database_privilege(d.oid, 'CONNECT'))`,
		},
		itemSource{kind: LogicalSlotItem, database: "database", name: "slot_name", problem: lost, from: slots + `'logical'`},
		itemSource{kind: PhysicalSlotItem, name: "slot_name", problem: lost, from: slots + `'physical'`},
		itemSource{kind: SubscriptionItem, database: "datname", name: "subname", from: `pg_subscription s JOIN pg_database d ON d.oid = subdbid
			WHERE d.oid IN (TABLE users_databases) AND has_database_privilege(d.oid, 'CONNECT') AND subowner NOT IN (TABLE service_owners)`},
		itemSource{kind: LabelItem, name: "object_names[1]", details: "ARRAY[provider, type]", from: `pg_shseclabel, pg_identify_object_as_address(classoid, objoid, 0)
			WHERE type = 'tablespace' OR objoid IN (TABLE users_roles UNION ALL TABLE users_databases)`},
	)
}

// standsAlone returns an SQL condition that holds if the object is not part of an extension or of another object.
func standsAlone(alias string) string {
	return `NOT EXISTS (SELECT FROM pg_depend WHERE classid = ` + alias + `.tableoid AND objid = ` + alias + `.oid AND objsubid = 0 AND deptype IN ('e', 'i'))`
}

func databaseInventory() executor.Catalog[Item] {
	const inUsersSchema = ` n.oid IN (TABLE users_schemas) AND `
	return inventory(
		// PostgreSQL makes the schema public, so it counts only once a user's role owns it.
		itemSource{kind: SchemaItem, name: "nspname", from: `pg_namespace n WHERE` + inUsersSchema + standsAlone("n") + ` AND (nspname <> 'public' OR nspowner IN (TABLE users_roles))`},
		itemSource{kind: ExtensionItem, name: "extname", from: `pg_extension e JOIN pg_namespace n ON n.oid = extnamespace
			WHERE extname <> 'plpgsql' AND (n.oid IN (TABLE users_schemas) OR nspname = 'pg_catalog')`},
		itemSource{
			kind: FunctionItem, schema: "nspname", name: "proname",
			details: `ARRAY(SELECT format_type(type, NULL) FROM unnest(proargtypes) WITH ORDINALITY a (type, place) ORDER BY place)`,
			from: `pg_proc p JOIN pg_namespace n ON n.oid = pronamespace WHERE` + inUsersSchema + standsAlone("p") +
				` AND prokind = 'f' AND proowner NOT IN (TABLE service_owners)`,
		},
		itemSource{
			kind: IndexItem, schema: "nspname", name: "c.relname", problem: `CASE WHEN NOT indisvalid THEN 'it is not valid' END`,
			from: `pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_class t ON t.oid = indrelid JOIN pg_namespace n ON n.oid = c.relnamespace
				WHERE` + inUsersSchema + standsAlone("c") + ` AND ` + standsAlone("t") + ` AND NOT c.relispartition`,
		},
		itemSource{kind: RowSecurityItem, schema: "nspname", name: "relname", from: `pg_class c JOIN pg_namespace n ON n.oid = relnamespace
			WHERE` + inUsersSchema + hasRowSecurity + ` AND ` + standsAlone("c")},
		itemSource{kind: PublicationItem, name: "pubname", from: `pg_publication WHERE pubowner NOT IN (TABLE service_owners) AND pubname !~ '^supabase_realtime'`},
		itemSource{kind: ServerItem, name: "srvname", from: `pg_foreign_server s WHERE ` + standsAlone("s")},
		itemSource{kind: UserMappingItem, name: "srvname", role: "usename", from: `pg_user_mappings`},
		itemSource{
			kind: LabelItem, name: "CASE a.type WHEN 'schema' THEN a.object_names[1] ELSE o.identity END",
			details: `ARRAY[provider, regexp_replace(o.type, '.* column$', 'column')]`,
			from: `pg_seclabel, pg_identify_object(classoid, objoid, objsubid) o, pg_identify_object_as_address(classoid, objoid, objsubid) a
				WHERE objoid >= 16384 AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = classoid AND objid = objoid AND deptype = 'e')`,
		},
	)
}

// ItemsOnServer lists the objects of one kind that belong to the whole server.
func ItemsOnServer(ctx context.Context, r *executor.Reader, kind ItemKind) ([]Item, error) {
	items, err := serverInventory().Start(ctx, r, r.Database(), string(kind))()
	return sortedItems(items), err
}

// ItemsInDatabase lists the objects of one kind in a database.
func ItemsInDatabase(ctx context.Context, r *executor.Reader, database string, kind ItemKind) ([]Item, error) {
	items, err := databaseInventory().Start(ctx, r, database, string(kind))()
	items = sortedItems(items)
	for i := range items {
		items[i].Database = database
	}
	return items, err
}

func sortedItems(items []Item) []Item {
	return slices.SortedFunc(slices.Values(items), func(a, b Item) int {
		return cmp.Or(cmp.Compare(a.Database, b.Database), cmp.Compare(a.Schema, b.Schema), cmp.Compare(a.Role, b.Role), cmp.Compare(a.Name, b.Name), slices.Compare(a.Details, b.Details))
	})
}

// OpenDatabases lists the databases in which users' objects can be, and on which the admin has CONNECT.
func OpenDatabases(ctx context.Context, r *executor.Reader) ([]string, error) {
	return itemNames(ctx, r, openDatabaseItem)
}

func itemNames(ctx context.Context, r *executor.Reader, kind ItemKind) ([]string, error) {
	items, err := ItemsOnServer(ctx, r, kind)
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.Name
	}
	return names, err
}
