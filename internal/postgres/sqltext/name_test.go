package sqltext

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestTruncateKeepsAllTheWholeCharactersThatFit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Repeat("x", rapid.IntRange(50, 63).Draw(t, "padding")) + awkwardText().Draw(t, "end")
		got := Truncate(name)
		rest, isPrefix := strings.CutPrefix(name, got)
		if _, next := utf8.DecodeRuneInString(rest); !isPrefix || !utf8.ValidString(got) || len(got) > 63 || rest != "" && len(got)+next <= 63 {
			t.Fatalf("got %q", got)
		}
	})
}

func TestUnquote(t *testing.T) {
	for _, c := range []struct {
		reason, name, want string
		quoted             bool
	}{
		{"a bare name keeps its case", "Kind", "Kind", false},
		{"doubled quotes are one quote", `"a""b"`, `a"b`, true},
		{"one quote is not a pair", `"`, `"`, false},
		{"an open quote is part of the name", `"a`, `"a`, false},
	} {
		if got, quoted := Unquote(c.name); got != c.want || quoted != c.quoted {
			t.Errorf("%s: got %q and %t", c.reason, got, quoted)
		}
	}
}

func TestSplitting(t *testing.T) {
	for _, c := range []struct {
		reason    string
		got, want []string
	}{
		{"a qualified name keeps its case", SplitName("Barn.Apples"), []string{"Barn", "Apples"}},
		{"quotes hold dots and quotes", SplitName(`"a.b"."c""d".e`), []string{"a.b", `c"d`, "e"}},
		{"nothing is no name", SplitName(""), nil},
		{"a part cannot be empty", SplitName("a..b"), nil},
		{"a quote must be closed", SplitName(`"a.b`), nil},
		{"a bare part cannot hold a quote", SplitName(`a"b`), nil},
		{"two lines are not one name", SplitName("a\nb"), nil},
		{"a list has quoted and bare names", SplitNameList(`"$user", sales,"a, b"`), []string{"$user", "sales", "a, b"}},
		{"spaces around a bare name do not count", SplitNameList(" a b , c "), []string{"a b", "c"}},
		{"the server stores an empty list as one empty name", SplitNameList(`""`), []string{""}},
		{"a blank list has no name", SplitNameList(" "), nil},
		{"a precision holds a comma", SplitArguments("numeric(10, 2), double precision[]"), []string{"numeric(10, 2)", "double precision[]"}},
		{"a quoted type holds commas and parentheses", SplitArguments(`"a,(b" , int`), []string{`"a,(b"`, "int"}},
		{"a blank list has no argument", SplitArguments(" "), nil},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%s: got %q, want %q", c.reason, c.got, c.want)
		}
	}
}

func TestQuotedNamesAreReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfN(awkwardText(), 1, 4).Draw(t, "names")
		if got := SplitName(Identifier(names...)); !slices.Equal(got, names) {
			t.Fatalf("SplitName gives %q", got)
		}
		if got := SplitNameList(Identifiers(names)); !slices.Equal(got, names) {
			t.Fatalf("SplitNameList gives %q", got)
		}
		arguments := SplitArguments(Identifiers(names))
		if !slices.EqualFunc(arguments, names, func(argument, name string) bool { return argument == Identifier(name) }) {
			t.Fatalf("SplitArguments gives %q", arguments)
		}
	})
}

func TestSplitSignature(t *testing.T) {
	for _, c := range []struct {
		reason, text, name string
		arguments          []string
		ok                 bool
	}{
		{"a bare name is no signature", "weigh", "weigh", nil, false},
		{"a signature may have no arguments", "weigh()", "weigh", nil, true},
		{"spaces do not count", "weigh ( int,varchar(5) ) ", "weigh", []string{"int", "varchar(5)"}, true},
		{"an open parenthesis is part of a name", "weigh(int", "weigh(int", nil, false},
		{"a stray parenthesis does not make a list of no arguments", "weigh(int))", "weigh(int))", nil, false},
	} {
		if name, arguments, ok := SplitSignature(c.text); name != c.name || !slices.Equal(arguments, c.arguments) || ok != c.ok {
			t.Errorf("%s: got %q, %q and %t", c.reason, name, arguments, ok)
		}
	}
}

func TestUnqualified(t *testing.T) {
	for _, c := range []struct{ reason, text, schema, want string }{
		{"a plain name keeps its case", "Apples", "barn", "Apples"},
		{"the schema comes off", "barn.apples", "barn", "apples"},
		{"quotes come off", `"Ripe ""Apples"""`, "barn", `Ripe "Apples"`},
		{"quoted parts may hold dots", `"a.b"."c.d"`, "a.b", "c.d"},
		{"a quoted dot qualifies nothing", `"barn.apples"`, "barn", "barn.apples"},
		{"another schema's table is not this schema's", "shed.apples", "barn", "shed.apples"},
		{"a quoted schema in another case is another schema", `"Barn".apples`, "barn", `"Barn".apples`},
		{"three parts are left", "barn.barn.apples", "barn", "barn.barn.apples"},
		{"an empty part is no name", "barn.", "barn", "barn."},
		{"a stray quote is part of the name", `6" pots`, "barn", `6" pots`},
	} {
		if got := Unqualified(c.text, c.schema); got != c.want {
			t.Errorf("%s: got %q, want %q", c.reason, got, c.want)
		}
	}
}
