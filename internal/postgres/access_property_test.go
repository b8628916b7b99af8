package postgres

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
)

const accessObjects = `
	CREATE SCHEMA "barn east" AUTHORIZATION keeper;
	SET search_path = "barn east";
	CREATE EXTENSION tsm_system_rows;
	SET ROLE keeper;
	CREATE TABLE apples (id int); CREATE VIEW "Ri""pe" AS SELECT 1 AS id; CREATE SEQUENCE seq; CREATE TYPE kind AS ENUM ();
	CREATE FUNCTION weigh(kind) RETURNS int LANGUAGE sql AS 'SELECT 1';
	RESET ROLE;
	CREATE TABLE crates (id int); CREATE PROCEDURE prune() LANGUAGE sql AS 'SELECT 1'; CREATE DOMAIN weight AS int[];
	ALTER TABLE crates OWNER TO grower; ALTER PROCEDURE prune OWNER TO grower; ALTER DOMAIN weight OWNER TO grower`

// Random blocks follow each other, with random grants in between that roles pass on. The server's has_*_privilege functions are the judge.
func TestRandomAccessAgreesWithTheServer(t *testing.T) {
	type object struct {
		on           acl.ObjectType
		name, quoted string
	}
	var (
		roles   = []string{"picker", "Packer", "stray", "ignored"}
		objects = []object{
			{acl.OnTable, "apples", "apples"}, {acl.OnTable, `Ri"pe`, `"Ri""pe"`}, {acl.OnTable, "crates", "crates"}, {acl.OnSequence, "seq", "seq"},
			{acl.OnRoutine, `weigh("barn east".kind)`, "weigh(kind)"}, {acl.OnRoutine, "prune", "prune()"}, {acl.OnType, "kind", "kind"}, {acl.OnType, "weight", "weight"},
			{acl.OnSchema, "", `"barn east"`},
		}
	)
	eachAdmin(t, func(t *testing.T, s *testServer, admin string) {
		c, ctx := s.client(admin, 0), t.Context()
		createRoles(t, c, append(roles, "keeper", "grower", "helper")...)
		s.sql("postgres", accessObjects+"; GRANT keeper TO helper")
		judge, err := s.login(ctx, "postgres", "postgres")
		must(t, err)
		defer judge.Close(ctx)
		ask := func(sql string) (answer string) {
			results, err := judge.Exec(ctx, `SET search_path = "barn east"; `+sql).ReadAll()
			if must(t, err); len(results[len(results)-1].Rows) > 0 {
				answer = string(results[len(results)-1].Rows[0][0])
			}
			return answer
		}
		major, random := c.KnownServer().Major, rand.New(rand.NewPCG(17, 1))
		some := func(on acl.ObjectType) acl.Privileges { return acl.Privileges(random.Uint32()) & on.Privileges(major) }
		held := func(role string, o object, suffix string) acl.Privileges {
			function, name := strings.Replace(string(o.on), "routine", "function", 1), o.quoted
			if o.on == acl.OnSchema {
				name = "barn east"
			}
			return acl.ParsePrivileges(strings.Fields(ask(fmt.Sprintf("SELECT string_agg(p, ' ') FROM unnest(ARRAY[%s]) p WHERE has_%s_privilege(%s, %s, p || '%s')",
				sqltext.Literals(o.on.Privileges(major).Names()), function, sqltext.Literal(role), sqltext.Literal(name), suffix))))
		}
		for round := range 20 {
			for range 4 {
				o, chain := objects[random.IntN(len(objects))], random.Perm(len(roles))[:1+random.IntN(3)]
				names := o.on.Privileges(major).Names()
				grantor, grant := "", "GRANT "+names[random.IntN(len(names))]+" ON "+o.on.Keyword()+" "+o.quoted+" TO "
				for _, i := range chain {
					role := sqltext.Identifier(roles[i])
					ask(`GRANT USAGE ON SCHEMA "barn east" TO ` + role)
					_ = judge.Exec(ctx, grantor+grant+role+" WITH GRANT OPTION").Close()
					grantor = "SET LOCAL ROLE " + role + "; "
				}
			}
			ask(`GRANT UPDATE (id) ON crates TO stray; GRANT SELECT ON seq TO PUBLIC; ALTER DEFAULT PRIVILEGES FOR ROLE grower IN SCHEMA "barn east" GRANT INSERT ON TABLES TO stray`)
			ignoredBefore := ask(`SELECT count(DISTINCT (oid, privilege_type)) FROM pg_class, aclexplode(relacl) WHERE grantee = 'ignored'::regrole`)
			a, want := Access{Database: "postgres", Schema: "barn east", Ignored: []string{"ignored"}}, map[[2]string]acl.Privileges{}
			for range 3 {
				g := AccessGrant{Role: roles[random.IntN(2)], Privileges: map[acl.ObjectType]acl.Privileges{acl.OnSchema: some(acl.OnSchema)}}
				for _, on := range ContentTypes() {
					g.Privileges[on] = some(on)
				}
				if o := objects[random.IntN(len(objects)-1)]; random.IntN(2) == 0 && g.Privileges[o.on] != 0 {
					g.Objects = []string{o.name}
				}
				for _, o := range append(objects, object{on: acl.OnTable, quoted: "tomorrow"}) {
					if g.Objects == nil || g.Objects[0] == o.name || o.on == acl.OnSchema {
						want[[2]string{g.Role, o.quoted}] |= g.Privileges[o.on]
					}
				}
				a.Grants = append(a.Grants, g)
			}
			state, err := ReadAccess(ctx, c.Reader(), a, false)
			if must(t, err); !slices.ContainsFunc(state.Drift, func(line string) bool { return strings.HasPrefix(line, `"stray" loses UPDATE on column`) }) {
				t.Fatalf("round %d: the drift is %q", round, state.Drift)
			}
			must(t, c.apply(ctx, SetAccess(a)))
			ask("SET LOCAL ROLE helper; CREATE TABLE tomorrow ()")
			for _, role := range roles[:3] {
				for _, o := range append(objects, object{on: acl.OnTable, quoted: "tomorrow"}) {
					if got := held(role, o, ""); got != want[[2]string{role, o.quoted}] || held(role, o, " WITH GRANT OPTION") != 0 {
						t.Fatalf("round %d: %s holds %s on %s, and should hold %s", round, role, got, o.quoted, want[[2]string{role, o.quoted}])
					}
				}
			}
			if now := ask(`SELECT count(DISTINCT (oid, privilege_type)) FROM pg_class, aclexplode(relacl) WHERE grantee = 'ignored'::regrole`); now != ignoredBefore {
				t.Fatalf("round %d: the ignored role had %s privileges, and has %s", round, ignoredBefore, now)
			}
			for _, describe := range []bool{false, true} {
				if describe {
					a = Access{Database: a.Database, Schema: a.Schema, Ignored: a.Ignored}
				}
				if state, err = ReadAccess(ctx, c.Reader(), a, describe); err != nil || len(state.Drift) > 0 {
					t.Fatalf("round %d: after the apply, the drift is %q, %v", round, state.Drift, err)
				}
			}
			ask("DROP TABLE tomorrow")
		}
		s.expect("postgres", `SELECT has_function_privilege('stray', '"barn east".system_rows(internal)', 'EXECUTE'), has_any_column_privilege('stray', '"barn east".crates', 'UPDATE')`, "t|f")
	})
}
