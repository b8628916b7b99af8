package sqltext

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestCheckExpression(t *testing.T) {
	const quote, dollar, comment, opens, closes = "a quote is not closed", "a dollar quote is not closed", "a comment is not closed", "a parenthesis is not closed", "has not opened"
	for _, c := range []struct{ reason, text, want string }{
		{"parentheses nest", "(a OR (b)) AND f(c, d)", ""},
		{"a doubled quote does not end an escape string either", `E'''\'`, "a quote is not closed"},
		{"a vertical tab is white space", "E''\v\n'\\' '), (1 --'", "it closes a parenthesis that it has not opened"},
		{"a string holds anything", `') ; -- /* " $$'`, ""},
		{"a doubled quote does not end a string", "'it''s )'", ""},
		{"a backslash is plain in a plain string", `'\' || ')'`, ""},
		{"a backslash escapes a quote in an escape string", `E'\')' || e'\')'`, ""},
		{"a backslash escapes a backslash", `E'\\' || ')'`, ""},
		{"an e that ends a word starts no escape string", `date'\' || ')'`, ""},
		{"an escape string goes on after a line break", "E'a'\n'\\')'", ""},
		{"an escape string goes on after comments", "E'a' -- one\r-- two\n '\\')'", ""},
		{"a block comment ends an escape string", "E'a' /**/\n'\\'", ""},
		{"a quoted name holds anything", `"a"")';\"`, ""},
		{"a dollar quote holds anything", `$$ ) ' ; $$`, ""},
		{"a dollar quote ends only at its own tag", "$é$ $$ ) $É$ $é$", ""},
		{"dollars in a word are no quote", "a$$ + b$c$", ""},
		{"a parameter is no quote", "$1 + $2", ""},
		{"a line comment holds anything", "a -- ) ' ;", ""},
		{"block comments nest", "a /* /* ) */ ' ; */", ""},
		{"a second clause", "true) WITH (fillfactor = 10", closes},
		{"a second statement", "(1; DROP TABLE apples)", "semicolon"},
		{"an open parenthesis", "f((1)", opens},
		{"a comment hides the closing parenthesis", "f(1 -- )", opens},
		{"a line feed ends a comment", "1 --\n), (2", closes},
		{"a carriage return ends a comment", "1 --\r), (2", closes},
		{"a comment may start inside an operator", "1 +-- '\n), (2 --'", closes},
		{"a backslash does not keep a plain string open", `'\'), ('\'`, closes},
		{"dollars in a word hide nothing", "a$$), (a$$", closes},
		{"a tag cannot start with a digit", "$1$), ($1$", closes},
		{"an open string", "'it''s", quote},
		{"an open escape string", `E'a\'`, quote},
		{"an open name", `"a`, quote},
		{"an open dollar quote", "$a$ b $A$", dollar},
		{"a dollar quote's ends cannot share a dollar", "$$$", dollar},
		{"an open outer comment", "1 /* /* */", comment},
		{"a comment's ends cannot share a star", "1 /*/", comment},
	} {
		if err := CheckExpression(c.text); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.reason, err, c.want)
		}
	}
}

func TestCheckType(t *testing.T) {
	for text, want := range map[string]bool{
		"numeric(10, 2)[]": true, "TABLE(kind text, n int)": true, `barn."a--b)"`: true,
		"int -- the rest": false, "int /* a */": false, "int) RETURNS (int": false, "int;": false, `"int`: false,
	} {
		if err := CheckType(text); (err == nil) != want {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestFold(t *testing.T) {
	for _, c := range []struct{ reason, text, want string }{
		{"a word folds", "_Kind$2", "_kind$2"},
		{"a UTF-8 server folds only A to Z", "ÉTÉ", "ÉtÉ"},
		{"quotes keep the case", `"Ki""nd"`, `Ki"nd`},
		{"what is no word can only be meant as it stands", "Net Weight", "Net Weight"},
		{"no name stays none", "", ""},
		{"a long word is cut", strings.Repeat("A", 64), strings.Repeat("a", 63)},
		{"quotes do not count towards the length", `"` + strings.Repeat("A", 64) + `"`, strings.Repeat("A", 63)},
	} {
		if got := Fold(c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", c.reason, got, c.want)
		}
	}
}

func TestCollationsAndCalls(t *testing.T) {
	for _, c := range []struct {
		reason, text string
		collations   []string
		calls        []Call
	}{
		{"an operator calls no name", "(a + b) * (c)", nil, nil},
		{"names fold, and keep their order", `LOWER(a COLLATE "C") < Weigh (b collate POSIX)`, []string{"C", "posix"}, []Call{{"", "lower"}, {"", "weigh"}}},
		{"only a call keeps its schema", `barn."Weigh"(f(a)) COLLATE pg_catalog . "en.US"`, []string{"en.US"}, []Call{{"barn", "Weigh"}, {"", "f"}}},
		{"a comment may precede a collation's name", `a COLLATE /* bytes */ "C"`, []string{"C"}, nil},
		{"a comment does not hide a call", "g/**/(a)", nil, []Call{{"", "g"}}},
		{"strings and comments are no SQL", `'f(a) COLLATE b' || $$g(a) COLLATE c$$ -- h(a) COLLATE d`, nil, nil},
		{"a quoted keyword is a name", `"collate" || a`, nil, nil},
		{"an unfinished clause names nothing", "a COLLATE", nil, nil},
	} {
		if collations, calls := Collations(c.text), Calls(c.text); !slices.Equal(collations, c.collations) || !slices.Equal(calls, c.calls) {
			t.Errorf("%s: got the collations %q and the calls %q", c.reason, collations, calls)
		}
	}
}

func TestIsStandardBody(t *testing.T) {
	for body, want := range map[string]bool{
		"RETURN 1": true, "return(a)": true, "\n  -- Adds.\n  Return a + b": true, "BEGIN ATOMIC END": true, "begin /* all */\natomic SELECT 1; end": true,
		"": false, "SELECT 1": false, "BEGIN RETURN 1; END": false, "BEGIN atomic_add(); END": false, "returning_rows()": false,
		"-- RETURN 1\nSELECT 1": false, `"RETURN" 1`: false,
	} {
		if got := IsStandardBody(body); got != want {
			t.Errorf("%q: got %t", body, got)
		}
	}
}

// The throughput should be the same at both sizes. It would fall tenfold if the lexer were quadratic.
func BenchmarkTokens(b *testing.B) {
	for _, c := range []struct{ name, start, repeated, end string }{
		{"statements", "", "SELECT f(a, 'it''s', \"B\") + 1; -- note\n", ""},
		{"one string", "'", "it''s ", "'"},
		{"escape strings", "", "E'\\'' -- note\n, ", ""},
		{"one continued string", "E''", "\n'\\''", ""},
		{"comments after a string", "E''", "\n-- note", ""},
		{"dollar quotes", "", "$a$ $$ $a$ ", ""},
		{"dollars", "", "$1", ""},
		{"nested comments", "/*", "/* /* */ */", "*/"},
	} {
		for _, size := range []int{100_000, 1_000_000} {
			body := c.start + strings.Repeat(c.repeated, size/len(c.repeated)) + c.end
			b.Run(fmt.Sprintf("%s/%d", c.name, size), func(b *testing.B) {
				b.SetBytes(int64(len(body)))
				for b.Loop() {
					if _, err := tokens(body); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
