package sqltext

import (
	"testing"
)

func TestSplitType(t *testing.T) {
	for text, want := range map[string]QualifiedType{
		"Barn.Mood": {"barn", "mood", false}, ` "a.b" . "C""d" [3][]`: {"a.b", `C"d`, true}, "barn.vector(3, 2) array": {"barn", "vector", true},
		"barn.moodarray": {"barn", "moodarray", false}, "mood": {}, "m barn.mood": {}, "barn.mood, int": {}, "barn.mood) RETURNS": {}, "barn.mood DEFAULT 1": {},
	} {
		if got, ok := SplitType(text); got != want || ok != (want.Name != "") {
			t.Errorf("%s: got %v, %t", text, got, ok)
		}
	}
}

func TestSameWords(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"M='ok' and id>1", "m = 'ok'::barn.mood AND id > 1", true},
		{"'{}'::barn.mood[]", "'{}'", true},
		{"m = 'ok'", "m = 'OK'::barn.mood", false},
		{"$$a$$", "$$b$$", false},
		{"'ok'::barn.mood", "'ok'::shed.mood", false},
		{"m", "m::text", false},
		{"'abc'", "'abc'::varchar(1)", false},
		{`"null"`, "null", false},
	} {
		if SameWords(c.a, c.b) != c.want || SameWords(c.b, c.a) != c.want {
			t.Errorf("%s and %s: want %t", c.a, c.b, c.want)
		}
	}
}
