package acl

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
)

func TestParsePrivilege(t *testing.T) {
	for _, c := range []struct {
		reason, name string
		want         Privileges
	}{
		{"case does not matter", "Select", Select},
		{"TEMP is short for TEMPORARY", "temp", Temporary},
		{"ALL stays unexpanded", "ALL", All},
		{"ALL has a long form, with any spacing", " all \t privileges ", All},
		{"a preview's placeholder is kept", sqltext.Unknown, Unknown},
		{"a part of a name is no privilege", "SEL", 0},
		{"a list is no privilege", "SELECT INSERT", 0},
		{"the empty name is no privilege", "", 0},
	} {
		var read Privileges
		if err := read.UnmarshalText([]byte(c.name)); err != nil || read != c.want || ParsePrivilege(c.name) != c.want {
			t.Errorf("%s: parsed %s and unmarshalled %s (%v), want %s", c.reason, ParsePrivilege(c.name), read, err, c.want)
		}
	}
}

func TestNamesAreParsedBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := Privileges(rapid.Uint32Max(uint32(Unknown<<1-1)).Draw(t, "privileges"))
		if got := ParsePrivileges(want.Names()); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestObjectTypes(t *testing.T) {
	for _, c := range []struct {
		on           ObjectType
		major        int
		keyword, all string
		family       ObjectType
		inSchema     bool
	}{
		{OnDatabase, 12, "DATABASE", "CREATE, CONNECT, TEMPORARY", OnDatabase, false},
		{OnSchema, 12, "SCHEMA", "CREATE, USAGE", OnSchema, true},
		{OnTable, 16, "TABLE", "SELECT, INSERT, UPDATE, DELETE, TRUNCATE, REFERENCES, TRIGGER", OnTable, true},
		{OnTable, 17, "TABLE", "SELECT, INSERT, UPDATE, DELETE, TRUNCATE, REFERENCES, TRIGGER, MAINTAIN", OnTable, true},
		{OnTable, 0, "TABLE", "SELECT, INSERT, UPDATE, DELETE, TRUNCATE, REFERENCES, TRIGGER, MAINTAIN", OnTable, true},
		{OnColumn, 17, "TABLE", "SELECT, INSERT, UPDATE, REFERENCES", OnColumn, true},
		{OnSequence, 12, "SEQUENCE", "SELECT, UPDATE, USAGE", OnSequence, true},
		{OnFunction, 12, "FUNCTION", "EXECUTE", OnRoutine, true},
		{OnProcedure, 12, "PROCEDURE", "EXECUTE", OnRoutine, true},
		{OnRoutine, 12, "ROUTINE", "EXECUTE", OnRoutine, true},
		{OnType, 12, "TYPE", "USAGE", OnType, true},
		{OnWrapper, 12, "FOREIGN DATA WRAPPER", "USAGE", OnWrapper, false},
		{OnServer, 12, "FOREIGN SERVER", "USAGE", OnServer, false},
	} {
		got := c
		got.keyword, got.all, got.family, got.inSchema = c.on.Keyword(), c.on.Expand(All, c.major).String(), c.on.Family(), c.on.InSchema()
		if got != c {
			t.Errorf("got %+v, want %+v", got, c)
		}
	}
}
