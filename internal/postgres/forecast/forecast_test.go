package forecast

import (
	"flag"
	"log"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// TestMain gives every run the same random cases. The flag -rapid.seed=0 draws new cases.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func role(name string) statement.Object { return statement.Object{Kind: statement.Role, Name: name} }

func database(name string) statement.Object {
	return statement.Object{Kind: statement.Database, Name: name}
}

func schema(database, name string) statement.Object {
	return statement.Object{Kind: statement.Schema, Database: database, Name: name}
}

func planOf(effects ...statement.Effect) statement.Plan {
	var statements []statement.Statement
	for _, effect := range effects {
		statements = append(statements, statement.Statement{Effect: effect})
	}
	return statement.InTransaction("postgres", statements...)
}

func after(effects ...statement.Effect) *Forecast {
	f := New(false)
	f.Record(planOf(effects...))
	return f
}

func TestFind(t *testing.T) {
	barn, shed := schema("orchard", "barn"), schema("orchard", "shed")
	for _, c := range []struct {
		reason   string
		forecast *Forecast
		want     Entry
	}{
		{"a nil forecast foresees no change", nil, Entry{Object: barn, Stored: "barn"}},
		{"a namesake in another database is another object", after(schema("meadow", "barn").Dropped(), statement.Effect{}), Entry{Object: barn, Stored: "barn"}},
		{"a new object is not on the server", after(barn.Created("farmer")), Entry{Object: barn, Created: true, Owner: "farmer"}},
		{"a dropped object is gone", after(barn.Dropped()), Entry{Object: barn, Dropped: true}},
		{"a replaced object is new", after(barn.Dropped(), barn.Created("")), Entry{Object: barn, Created: true}},
		{"a renamed object is read under its old name", after(barn.GivenTo("heir"), barn.Renamed("shed")), Entry{Object: shed, Stored: "barn", Owner: "heir"}},
		{"a rename frees the old name", after(barn.Renamed("shed")), Entry{Object: barn, Dropped: true}},
		{"an object that is made under an interim name is new", after(shed.Created(""), shed.Renamed("barn")), Entry{Object: barn, Created: true}},
	} {
		if got := c.forecast.Find(c.want.Object); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", c.reason, got, c.want)
		}
	}
}

func TestFutureNames(t *testing.T) {
	replaced := after(role("picker").Renamed("retired"), role("picker").Created(""),
		statement.Effect{Verb: statement.HandsOver, Object: role("retired"), To: "picker"}, role("retired").Dropped())
	renamed := after(role("picker").Renamed("packer"), database("orchard").Renamed("grove"), schema("grove", "barn").Renamed("shed"))
	for _, c := range []struct{ reason, got, want string }{
		{"a nil forecast keeps every name", (*Forecast)(nil).OwnerName("picker"), "picker"},
		{"a renamed role keeps its privileges", renamed.RoleName("picker"), "packer"},
		{"a renamed role keeps its objects", renamed.OwnerName("picker"), "packer"},
		{"a role's rename does not touch a database of that name", renamed.DatabaseName("picker"), "picker"},
		{"a schema is found under its database's future name", renamed.SchemaName("grove", "barn"), "shed"},
		{"a replaced role loses its privileges", replaced.RoleName("picker"), ""},
		{"a replaced role's objects go to its successor", replaced.OwnerName("picker"), "picker"},
		{"a dropped role's objects go to its heir", after(statement.Effect{Verb: statement.HandsOver, Object: role("picker"), To: "admin"}, role("picker").Dropped()).OwnerName("picker"), "admin"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", c.reason, c.got, c.want)
		}
	}
}

func TestJoinsAndCloses(t *testing.T) {
	picker, orchard, interim := role("picker"), database("orchard"), database("interim")
	joins := func(group string) statement.Effect {
		return statement.Effect{Verb: statement.Joins, Object: picker, To: group}
	}
	closes := func(object statement.Object, privileges acl.Privileges) statement.Effect {
		return statement.Effect{Verb: statement.Closes, Object: object, Privileges: privileges}
	}
	for _, c := range []struct {
		reason   string
		forecast *Forecast
		want     Entry
	}{
		{"memberships add up", after(joins("crew"), joins("guests")), Entry{Object: picker, Stored: "picker", Joined: []string{"crew", "guests"}}},
		{"the joined role joins nothing", after(joins("crew")), Entry{Object: role("crew"), Stored: "crew"}},
		{"a renamed member stays a member", after(joins("crew"), picker.Renamed("packer")), Entry{Object: role("packer"), Stored: "picker", Joined: []string{"crew"}}},
		{"a new role has none of its namesake's memberships", after(joins("crew"), picker.Dropped(), picker.Created("")), Entry{Object: picker, Created: true}},
		{"revokes add up, and outlast an interim name", after(interim.Created(""), closes(interim, acl.Connect), closes(interim, acl.Temporary), interim.Renamed("orchard")),
			Entry{Object: orchard, Created: true, Closed: acl.Connect | acl.Temporary}},
		{"a new database is open again", after(orchard.Created(""), closes(orchard, acl.Connect), orchard.Dropped(), orchard.Created("")), Entry{Object: orchard, Created: true}},
	} {
		if got := c.forecast.Find(c.want.Object); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", c.reason, got, c.want)
		}
	}
}

func TestHeirs(t *testing.T) {
	handsOver := func(from, to string) statement.Effect {
		return statement.Effect{Verb: statement.HandsOver, Object: role(from), To: to}
	}
	for _, c := range []struct {
		reason      string
		forecast    *Forecast
		owner, name string
	}{
		{"a role that stays keeps its name, but not its objects", after(handsOver("picker", "heir")), "heir", "picker"},
		{"an heir keeps its own objects", after(handsOver("packer", "picker")), "picker", "picker"},
		{"an heir is followed through a rename", after(handsOver("picker", "heir"), role("picker").Dropped(), role("heir").Renamed("estate")), "estate", ""},
		{"a new role of the same name gets nothing back", after(handsOver("picker", "heir"), role("picker").Dropped(), role("picker").Created("")), "heir", ""},
		{"a successor inherits under its interim name", after(role("interim").Created(""), role("picker").Renamed("retired"),
			handsOver("retired", "interim"), role("retired").Dropped(), role("interim").Renamed("picker")), "picker", ""},
	} {
		if owner, name := c.forecast.OwnerName("picker"), c.forecast.RoleName("picker"); owner != c.owner || name != c.name {
			t.Errorf("%s: the owner is %q, and the role is called %q", c.reason, owner, name)
		}
	}
}

func TestSource(t *testing.T) {
	copied := func(name, template string) statement.Effect {
		return statement.Effect{Verb: statement.Creates, Object: database(name), Template: template}
	}
	for _, c := range []struct {
		reason   string
		forecast *Forecast
		want     string
	}{
		{"a nil forecast reads the database itself", nil, "orchard"},
		{"a server that is yet to be created is empty", New(true), ""},
		{"a renamed database is read under its old name", after(database("grove").Renamed("orchard")), "grove"},
		{"a dropped database holds nothing", after(database("orchard").Dropped()), ""},
		{"a copy of template0 is empty", after(database("orchard").Dropped(), copied("orchard", "template0")), ""},
		{"a copy holds what its template holds", after(copied("interim", "seed"), database("interim").Renamed("orchard")), "seed"},
		{"a copy of a new copy goes back to the stored template", after(database("old").Renamed("seed"), copied("sapling", "seed"), copied("orchard", "sapling")), "old"},
	} {
		if got := c.forecast.Source("orchard"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.reason, got, c.want)
		}
	}
}

func TestRecordDeleteFollowsTheParents(t *testing.T) {
	function := func(database, schema string) statement.Object {
		return statement.Object{Kind: statement.Function, Database: database, Schema: schema, Name: "weigh"}
	}
	stored := function("orchard", "barn")
	for _, c := range []struct {
		reason   string
		forecast *Forecast
		future   statement.Object
		dropped  bool
	}{
		{"the parents stay", after(), stored, true},
		{"the parents are renamed", after(database("orchard").Renamed("grove"), schema("grove", "barn").Renamed("shed")), function("grove", "shed"), true},
		{"a new database's function is another object", after(database("orchard").Dropped(), database("orchard").Created("")), stored, false},
		{"a new schema's function is another object", after(schema("orchard", "barn").Dropped(), schema("orchard", "barn").Created("")), stored, false},
	} {
		c.forecast.RecordDelete(planOf(stored.Dropped()))
		if got := c.forecast.Find(c.future); got.Dropped != c.dropped {
			t.Errorf("%s: got %+v", c.reason, got)
		}
	}
}

func TestForecastAgreesWithDoingTheStatements(t *testing.T) {
	names, stored := []string{"a", "b", "c", "d"}, []string{"a", "b"}
	rapid.Check(t, func(t *rapid.T) {
		// The model maps each role that exists to its stored name, which is empty for a new role.
		f, model := New(false), map[string]string{"a": "a", "b": "b"}
		for range rapid.IntRange(1, 12).Draw(t, "statements") {
			name, newName := rapid.SampledFrom(names).Draw(t, "name"), rapid.SampledFrom(names).Draw(t, "new name")
			origin, exists := model[name]
			_, taken := model[newName]
			switch delete(model, name); {
			case !exists:
				f.Record(planOf(role(name).Created("")))
				model[name] = ""
			case taken:
				f.Record(planOf(role(name).Dropped()))
			default:
				f.Record(planOf(role(name).Renamed(newName)))
				model[newName] = origin
			}
		}
		var gotNew, wantNew []string
		futureNames := map[string]string{}
		for _, name := range names {
			origin, exists := model[name]
			if got := f.Find(role(name)); exists && (got.Stored != origin || got.Dropped || got.Created != (origin == "")) || !exists && got.Created {
				t.Fatalf("got %+v in the model %q", got, model)
			}
			if exists && origin == "" {
				wantNew = append(wantNew, name)
			} else if exists {
				futureNames[origin] = name
			}
		}
		for _, name := range stored {
			if got := f.RoleName(name); got != futureNames[name] {
				t.Fatalf("%s becomes %q in the model %q", name, got, model)
			}
		}
		for _, entry := range f.Created(role("")) {
			gotNew = append(gotNew, entry.Name)
		}
		if !slices.Equal(gotNew, wantNew) {
			t.Fatalf("the new roles are %q, want %q", gotNew, wantNew)
		}
	})
}
