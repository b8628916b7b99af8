package postgres

import (
	"slices"
	"strings"
)

// serverEncodings lists each encoding that a database can have, followed by its aliases.
const serverEncodings = `utf8 unicode,sqlascii,euccn,eucjp,eucjis2004,euckr,euctw,muleinternal,koi8r koi8,koi8u,
iso88595,iso88596,iso88597,iso88598,latin1 iso88591,latin2 iso88592,latin3 iso88593,latin4 iso88594,latin5 iso88599,
latin6 iso885910,latin7 iso885913,latin8 iso885914,latin9 iso885915,latin10 iso885916,win866 windows866 alt,
win874 windows874,win1250 windows1250,win1251 windows1251 win,win1252 windows1252,win1253 windows1253,
win1254 windows1254,win1255 windows1255,win1256 windows1256,win1257 windows1257,
win1258 windows1258 abc tcvn tcvn5712 vscii`

// CanonicalEncoding returns one spelling for all names of a database encoding, and "" for anything else. It needs no
// server, so that a misspelt encoding fails the plan before the database that it would replace is dropped.
func CanonicalEncoding(name string) string {
	name = lettersAndDigits(name)
	for encoding := range strings.SplitSeq(serverEncodings, ",") {
		if aliases := strings.Fields(encoding); slices.Contains(aliases, name) {
			return aliases[0]
		}
	}
	return ""
}

// CanonicalLocale returns one spelling for all names of a locale: en_US.UTF-8 is en_US.utf8, and POSIX is C.
func CanonicalLocale(name string) string {
	language, codeset, _ := strings.Cut(strings.ToLower(strings.TrimSpace(name)), ".")
	if language == "posix" {
		language = "c"
	}
	return language + "." + lettersAndDigits(codeset)
}

func lettersAndDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, strings.ToLower(text))
}
