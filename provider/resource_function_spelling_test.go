package provider

import "testing"

func TestUnwrapBody(t *testing.T) {
	for _, wrapped := range []string{
		"$$ BEGIN END; $$", "AS $body$\nBEGIN END;\n$body$ LANGUAGE plpgsql SET search_path = public;", "LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN END; $$;",
		"-- note\n/* more */ as $$ BEGIN END; $$ COST 0.5; -- done",
	} {
		if got := unwrapBody(wrapped); got != "BEGIN END;" {
			t.Errorf("%q gave %q", wrapped, got)
		}
	}
	for _, plain := range []string{
		"SELECT $$ a $$", "BEGIN EXECUTE $q$ SELECT 1 $q$; END", "CREATE FUNCTION f() RETURNS int AS $$ SELECT 1 $$ LANGUAGE sql", "SET jit = off; SELECT $$ a $$",
	} {
		if got := unwrapBody(plain); got != plain {
			t.Errorf("%q gave %q", plain, got)
		}
	}
}
