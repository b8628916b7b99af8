package sqltext

import (
	"flag"
	"log"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// TestMain gives every run the same random cases. The flag -rapid.seed=0 draws new cases.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func awkwardText() *rapid.Generator[string] {
	return rapid.StringOfN(rapid.RuneFrom([]rune(`'"\(),; $.aÉ苹🍎`+"\n")), 1, 40, -1)
}

func TestQuoting(t *testing.T) {
	for _, c := range []struct{ reason, got, want string }{
		{"a keyword is quoted like any name", Identifier("user"), `"user"`},
		{"a name's quotes are doubled", Identifier(`a"; DROP`), `"a""; DROP"`},
		{"a dot in a part stays in that part", Identifier("a.b", "C"), `"a.b"."C"`},
		{"names are listed with commas", Identifiers([]string{"a", "b, c"}), `"a", "b, c"`},
		{"a literal's quotes are doubled", Literal("it's"), `'it''s'`},
		{"a backslash calls for an escape string, which no setting changes", Literal(`a\'`), `E'a\\'''`},
		{"literals are listed with commas", Literals([]string{"", "a, b"}), `'', 'a, b'`},
		{"an empty array has no element", Array(nil), `{}`},
		{"an array's elements are quoted, so that NULL is a word", Array([]string{"NULL", `a"\`, "{,}"}), `{"NULL","a\"\\","{,}"}`},
		{"an expression is one operand", Expression("a OR b"), "(a OR b)"},
		{"a comment does not swallow the closing parenthesis", Expression("a -- why"), "(a -- why\n)"},
		{"a drop cascades on request", Cascade(true), " CASCADE"},
		{"a drop is otherwise restricted", Cascade(false), " RESTRICT"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %s, want %s", c.reason, c.got, c.want)
		}
	}
}

func TestLiteralIsOneTokenThatMeansItsText(t *testing.T) {
	// A plain string must have no backslash, whose meaning there depends on standard_conforming_strings.
	token := regexp.MustCompile(`^(?:'((?:[^'\\]|'')*)'|E'((?:[^'\\]|''|\\\\)*)')$`)
	rapid.Check(t, func(t *rapid.T) {
		text := awkwardText().Draw(t, "text")
		parts := token.FindStringSubmatch(Literal(text))
		if parts == nil || strings.NewReplacer(`''`, `'`, `\\`, `\`).Replace(parts[1]+parts[2]) != text {
			t.Fatalf("got %s", Literal(text))
		}
	})
}
