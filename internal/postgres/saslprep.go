package postgres

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/xdg-go/stringprep"
	"golang.org/x/text/unicode/norm"
)

// prepare is SASLprep as PostgreSQL and libpq do it, which is not quite RFC 4013. A character that is both a space and
// ignorable becomes a space, the checks come before the normalisation, and a password that fails them is taken as it is.
func prepare(password string) string {
	if !utf8.ValidString(password) {
		return password
	}
	mapped := []rune(strings.Map(func(r rune) rune {
		if stringprep.TableC1_2.Contains(r) {
			return ' '
		} else if _, ignored := stringprep.TableB1.Map(r); ignored || r == mongolianSoftHyphen {
			return -1
		}
		return r
	}, password))
	has := func(tables ...stringprep.Set) bool {
		return slices.ContainsFunc(tables, func(table stringprep.Set) bool { return slices.ContainsFunc(mapped, table.Contains) })
	}
	if len(mapped) == 0 || has(stringprep.SASLprep.Prohibits...) {
		return password
	}
	if rightToLeft := stringprep.TableD1; has(rightToLeft) && (has(stringprep.TableD2) || !rightToLeft.Contains(mapped[0]) || !rightToLeft.Contains(mapped[len(mapped)-1])) {
		return password
	}
	return norm.NFKC.String(string(mapped))
}

// mongolianSoftHyphen is in table B.1 of RFC 3454, and missing from the library's.
const mongolianSoftHyphen = '\u1806'
