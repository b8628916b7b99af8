package postgres

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
)

// Random memberships and grants pile up. The server's has_*_privilege and pg_has_role are the judge.
func TestEffectivePrivilegesAgreeWithTheServer(t *testing.T) {
	s := startServer(t, nil)
	c, random := s.client(s.managedAdmin(), 0), rand.New(rand.NewPCG(3, 5))
	server, err := c.Reader().Server(t.Context(), "postgres")
	must(t, err)
	groups, switches := strings.Fields(s.sql("postgres", "SELECT rolname FROM pg_roles WHERE rolname ~ '^pg_(read_all_data|write_all_data|maintain)$' ORDER BY 1")), "MEMBER"
	if server.AtLeast(16) {
		switches = "SET"
	}
	script := "CREATE SCHEMA barn; CREATE TABLE barn.apples (id int); CREATE ROLE chief SUPERUSER; REVOKE ALL ON DATABASE postgres FROM PUBLIC; GRANT CONNECT ON DATABASE postgres TO boss;"
	groups = append(groups, "chief")
	for i := range 24 {
		script += fmt.Sprintf("CREATE ROLE r%d %s;", i, []string{"INHERIT", "INHERIT", "NOINHERIT"}[random.IntN(3)])
		for range random.IntN(3) {
			script += fmt.Sprintf("GRANT %s TO r%d", groups[random.IntN(len(groups))], i)
			if server.AtLeast(16) {
				script += fmt.Sprintf(" WITH INHERIT %t, SET %t", random.IntN(3) > 0, random.IntN(3) > 0)
			}
			script += ";"
		}
		groups = append(groups, fmt.Sprint("r", i))
	}
	if server.AtLeast(14) {
		script += "GRANT CREATE ON SCHEMA barn TO pg_database_owner;"
	}
	s.sql("postgres", script)
	role := func() string { return fmt.Sprint("r", random.IntN(24)) }
	for round := range 4 {
		for _, o := range []struct {
			kind                acl.ObjectType
			schema, table, name string
		}{{acl.OnDatabase, "", "", "postgres"}, {acl.OnSchema, "barn", "", "barn"}, {acl.OnTable, "barn", "apples", "barn.apples"}} {
			names, on := o.kind.Privileges(server.Major).Names(), o.kind.Keyword()+" "+o.name
			privilege := func() string { return names[random.IntN(len(names))] }
			script = fmt.Sprintf("ALTER %s OWNER TO %s; GRANT %s ON %[1]s TO %[4]s; GRANT %s ON %[1]s TO %[6]s WITH GRANT OPTION; GRANT UPDATE (id) ON barn.apples TO %s; GRANT CONNECT ON DATABASE postgres TO boss;",
				on, role(), privilege(), role(), privilege(), role(), role())
			if round == 3 {
				script += "GRANT " + privilege() + " ON " + on + " TO PUBLIC;"
			}
			has := fmt.Sprintf("has_%s_privilege(a.oid, '%s', p || opt)", o.kind, o.name)
			held := fmt.Sprintf("has_%s_privilege(a.oid, '%s', p)", o.kind, o.name)
			if o.table != "" { // The table has one column.
				has = "CASE p WHEN 'UPDATE' THEN has_column_privilege(a.oid, 'barn.apples', 'id', p || opt) ELSE " + has + " END"
				held = "(" + held + " OR p = 'UPDATE' AND has_column_privilege(a.oid, 'barn.apples', 'id', p))"
			}
			s.sql("postgres", script)
			want := strings.Split(s.sql("postgres", `
	SELECT DISTINCT r.rolname || ' ' || p || how FROM pg_roles r, pg_roles a, unnest('{`+strings.Join(names, ",")+`}'::text[]) p,
		(VALUES (' now', ''), (' at all', ''), (' grantable', ' WITH GRANT OPTION')) v (how, opt)
	WHERE r.rolname !~ '^pg_' AND (a.oid = r.oid OR how = ' at all' AND pg_has_role(r.oid, a.oid, '`+switches+`')) AND `+has+" AND "+held), "\n")
			found, err := ReadEffectivePrivileges(t.Context(), c.Reader(), "postgres", o.schema, o.table)
			must(t, err)
			var got []string
			for _, p := range filter(found, func(p EffectivePrivilege) bool { return p.Role != acl.Public }) {
				for how, holds := range map[string]bool{" at all": true, " now": p.SetRole == "", " grantable": p.SetRole == "" && p.Grantable} {
					if holds {
						got = append(got, p.Role+" "+p.Privilege+how)
					}
				}
			}
			extra, lacking := filter(got, func(row string) bool { return !slices.Contains(want, row) }), filter(want, func(row string) bool { return !slices.Contains(got, row) })
			if len(extra)+len(lacking) > 0 {
				t.Fatalf("round %d on %s: extra %q, lacking %q", round, on, extra, lacking)
			}
		}
	}
}

func TestEffectivePrivilegesGiveReasonsAmongThousandsOfRoles(t *testing.T) {
	s := startServer(t, nil)
	s.sql("postgres", `CREATE ROLE keeper; CREATE ROLE crew; CREATE ROLE aloof NOINHERIT IN ROLE crew; CREATE TABLE apples (id int);
		DO $$ BEGIN FOR i IN 1..3000 LOOP EXECUTE format('CREATE ROLE %I IN ROLE crew', 'r' || i); END LOOP; END $$;
		ALTER TABLE apples OWNER TO keeper; GRANT SELECT ON apples TO crew; GRANT UPDATE (id) ON apples TO PUBLIC`)
	found, err := ReadEffectivePrivileges(t.Context(), s.client("postgres", 0).Reader(), "postgres", "public", "apples")
	must(t, err)
	for _, want := range []EffectivePrivilege{
		{Role: "crew", Privilege: "SELECT", Source: "direct"},
		{Role: "r3000", Privilege: "SELECT", Source: "role", Via: "crew"},
		{Role: "aloof", Privilege: "SELECT", Source: "role", Via: "crew", SetRole: "crew"},
		{Role: "r1", Privilege: "UPDATE", Source: "public", Column: "id"},
		{Role: "keeper", Privilege: "DELETE", Source: "owner", Grantable: true},
		{Role: "postgres", Privilege: "DELETE", Source: "superuser", Grantable: true},
	} {
		if !slices.Contains(found, want) {
			t.Errorf("%+v is not among the %d found", want, len(found))
		}
	}
}
