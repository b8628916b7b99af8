package customdiff

import (
	"cmp"
	"strings"
)

const creatingText = "it is being created"

// anyKey says of one or more keys that a predicate holds of any, and that it holds of none.
func anyKey(keys []string, predicate, negated string) (text, negation string) {
	text = strings.Join(keys, " or ") + " " + predicate
	if len(keys) == 1 {
		return text, keys[0] + " " + negated
	}
	return text, "neither " + strings.Join(keys, " nor ") + " " + predicate
}

// joinWords returns a condition that has only its wording. word is "and" or "or".
func joinWords(conditions []Condition, word string) Condition {
	var parts []Condition
	for _, c := range conditions {
		if c.word == word {
			parts = append(parts, c.parts...)
		} else {
			parts = append(parts, c)
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	texts, separator := make([]string, len(parts)), " "+word+" "
	for i, part := range parts {
		if texts[i] = part.text; len(part.parts) > 1 {
			separator = ", " + word + " "
			if part.word == "or" {
				texts[i] = "either " + part.text
			}
		}
	}
	none := map[string]string{"and": "always", "or": "never"}[word]
	return Condition{text: cmp.Or(strings.Join(texts, separator), none), parts: parts, word: word}
}

// negated returns the statement that a condition is false.
func (c Condition) negated() string {
	if c.word == "" {
		return cmp.Or(c.negation, "it is not the case that "+c.text)
	}
	opposites := make([]Condition, len(c.parts))
	for i, part := range c.parts {
		opposites[i] = Condition{text: part.negated(), parts: part.parts}
	}
	return joinWords(opposites, map[string]string{"and": "or", "or": "and"}[c.word]).text
}

// clause ends a sentence with the condition, as in " on create unless snapshot is set". It is empty for no condition.
func (c Condition) clause() (clause string) {
	parts := []Condition{c}
	if c.word == "and" {
		parts = c.parts
	}
	var when, unless []Condition
	for _, part := range parts {
		switch {
		case part.text == creatingText:
			clause = " on create"
		case part.inverse != nil && part.inverse.text != creatingText:
			unless = append(unless, *part.inverse)
		default:
			when = append(when, part)
		}
	}
	if len(when) > 0 {
		clause += " when " + joinWords(when, "and").text
	}
	if len(unless) > 0 {
		clause += map[bool]string{true: ","}[len(when) > 0] + " unless " + joinWords(unless, "or").text
	}
	return clause
}
