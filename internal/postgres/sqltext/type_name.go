package sqltext

import (
	"regexp"
	"slices"
	"strings"
)

const namePattern = `(?:` + wordPattern + `|"(?:[^"]|"")+")`

var qualifiedType = regexp.MustCompile(`(?i)^\s*(` + namePattern + `)\s*\.\s*(` + namePattern + `)\s*(?:\([\w\s,]+\)\s*)?((?:\[\d*\]\s*)+|\bARRAY\s*(?:\[\d+\]\s*)?)?$`)

// QualifiedType is a type whose spelling has a schema.
type QualifiedType struct {
	Schema, Name string
	Array        bool
}

// SplitType reads a spelling such as barn.mood or barn.vector(3)[]. ok is false for any other.
func SplitType(text string) (_ QualifiedType, ok bool) {
	parts := qualifiedType.FindStringSubmatch(text)
	if parts == nil {
		return QualifiedType{}, false
	}
	return QualifiedType{Fold(parts[1]), Fold(parts[2]), parts[3] != ""}, true
}

// SameWords reports whether two expressions differ only in spaces, in the case of words, and in that one of them casts a
// string to a named type where the other leaves that to the server. It is for expressions that the server will not compare.
func SameWords(a, b string) bool {
	x, y := withoutComments(a), withoutComments(b)
	for len(x) > 0 && len(y) > 0 {
		if x[0] != y[0] && (!word.MatchString(x[0]) || !word.MatchString(y[0]) || Fold(x[0]) != Fold(y[0])) {
			return false
		}
		isString := strings.HasSuffix(x[0], "'")
		x, y = x[1:], y[1:]
		if castX, castY := castLength(x), castLength(y); isString && min(castX, castY) == 0 {
			x, y = x[castX:], y[castY:]
		}
	}
	return len(x) == 0 && len(y) == 0
}

// castLength counts the tokens of a leading ::type, ::schema.type or an array of either.
func castLength(found []string) int {
	follows := func(at int, want ...string) bool {
		return len(found) >= at+len(want) && slices.Equal(found[at:at+len(want)], want)
	}
	if len(found) < 3 || !follows(0, ":", ":") {
		return 0
	}
	length := 3
	if len(found) > 4 && follows(length, ".") {
		length += 2
	}
	if follows(length, "[", "]") {
		length += 2
	}
	return length
}
