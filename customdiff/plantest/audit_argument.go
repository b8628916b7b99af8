package plantest

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"regexp"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
)

// argument is a place in a configuration that can be set. In a collection of blocks, that is the first block.
type argument struct {
	key    string
	schema *schema.Schema
	// choices are values that pass the argument's own validators, best first. A collection of blocks has one, which is an empty block.
	choices []any
	// covered is set once a valid configuration has had it.
	covered bool
	// edits counts the cases in which it has been changed.
	edits int
	// inSet is set for a field of a set's blocks.
	inSet bool
}

// argumentsOf lists a block before its fields.
func argumentsOf(fields map[string]*schema.Schema, prefix string, seeds []Case) (found []*argument) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		s := fields[name]
		if !attr.IsArgument(s) || strings.Count(prefix, ".0.") > deepestBlock {
			continue
		}
		a := &argument{key: prefix + name, schema: s}
		if found = append(found, a); attr.HoldsBlocks(s) {
			a.choices = []any{slices.Repeat([]any{Values{}}, max(s.MinItems, 1))}
			for _, field := range argumentsOf(attr.FieldsOf(s), a.key+".0.", seeds) {
				field.inSet, found = field.inSet || s.Type == schema.TypeSet, append(found, field)
			}
			continue
		}
		for _, seed := range seeds {
			if v := valueAt(seed.Config, a.key); v != nil {
				a.offer(v)
			}
		}
		a.guess()
	}
	return found
}

const (
	deepestBlock = 4
	mostChoices  = 12
	someJSON     = `{"a":1}`
)

// likelyValues are tried against an argument's validators.
func likelyValues(s *schema.Schema) []any {
	switch s.Type {
	case schema.TypeBool:
		return []any{true, false}
	case schema.TypeInt:
		return []any{10, 20, 1, 2, 100, 200, 1024, 2048, 65536}
	case schema.TypeFloat:
		return []any{1.5, 2.5, 0.5, 0.25, 100.0}
	}
	return []any{
		"first", "second", "1", "2", someJSON, `{"a":2}`, "10.0.0.0/24", "10.0.1.0/24", "10.0.0.1", "10.0.0.2", "2001:db8::1", "2001:db8::/64",
		"2030-01-01T00:00:00Z", "2031-01-01T00:00:00Z", "1h", "2h", "https://example.com/first", "https://example.com/second", "first@example.com",
		"00000000-0000-4000-8000-000000000001", "00000000-0000-4000-8000-000000000002", "02:00:00:00:00:01", "first.example.com.", "1.2.3", "Zmlyc3Q=", "/first",
	}
}

var (
	quotedWord = regexp.MustCompile("[\"'`]([\\w./:+-]+)[\"'`]")
	listed     = regexp.MustCompile(`one of \[(.*?)\]`)
	number     = regexp.MustCompile(`-?\d+`)
)

// guess fills choices. A validator's refusal often says what it would take, as StringInSlice's and IntBetween's do.
func (a *argument) guess() {
	element := a.element()
	refusal, likely := validatorError(element, likelyValues(element)[0]), likelyValues(element)
	guesses := valuesNamedIn(refusal, element)
	if refusal == "" { // It takes anything, so two values will do. Those that the description names may mean something to a rule.
		guesses, likely = slices.Concat(likely[:2], valuesNamedIn(a.schema.Description, element)), nil
		if element.DiffSuppressFunc != nil || element.StateFunc != nil {
			guesses = slices.Insert(guesses, 2, any(someJSON))
		}
	}
	if a.schema.MinItems > 2 {
		likely = likelyValues(element)
	}
	valid := slices.DeleteFunc(slices.Concat(guesses, likely, []any{element.Default}), func(v any) bool {
		return reflect.TypeOf(v) != reflect.TypeOf(likelyValues(element)[0]) || validatorError(element, v) != ""
	})
	for i, v := range valid {
		choice := a.wrap(v)
		if items, ok := choice.([]any); ok && attr.IsPrimitive(attr.ElementOf(a.schema)) { // A set would fold equal elements.
			for j := range items {
				items[j] = valid[(i+j)%len(valid)]
			}
		}
		a.offer(choice)
	}
}

func valuesNamedIn(text string, s *schema.Schema) (found []any) {
	switch s.Type {
	case schema.TypeInt, schema.TypeFloat:
		for _, digits := range number.FindAllString(text, -1) {
			if n, err := strconv.Atoi(digits); err == nil && s.Type == schema.TypeInt {
				found = append(found, n)
			} else if err == nil {
				found = append(found, float64(n))
			}
		}
	case schema.TypeString:
		for _, match := range quotedWord.FindAllStringSubmatch(text, -1) {
			found = append(found, match[1])
		}
		for _, match := range listed.FindAllStringSubmatch(text, -1) {
			for _, word := range strings.Fields(match[1]) {
				found = append(found, strings.Trim(word, `",`))
			}
		}
	}
	return slices.DeleteFunc(found, func(v any) bool { return v == "" })
}

func (a *argument) element() *schema.Schema {
	s := a.schema
	for !attr.IsPrimitive(s) {
		s = attr.ElementOf(s)
	}
	return s
}

// wrap makes a value of the argument's type from one primitive.
func (a *argument) wrap(v any) any {
	var wrap func(s *schema.Schema) any
	wrap = func(s *schema.Schema) any {
		switch {
		case attr.IsPrimitive(s):
			return v
		case s.Type == schema.TypeMap:
			return Values{"key": wrap(attr.ElementOf(s))}
		}
		return slices.Repeat([]any{wrap(attr.ElementOf(s))}, max(s.MinItems, 1))
	}
	return wrap(a.schema)
}

func (a *argument) othersThan(v any) []any {
	return slices.DeleteFunc(slices.Clone(a.choices), func(other any) bool { return reflect.DeepEqual(v, other) })
}

func (a *argument) offer(v any) {
	if len(a.choices) < mostChoices && !slices.ContainsFunc(a.choices, func(other any) bool { return reflect.DeepEqual(v, other) }) {
		a.choices = append(a.choices, v)
	}
}

func validatorError(s *schema.Schema, v any) (refusal string) {
	defer func() {
		if cause := recover(); cause != nil {
			refusal = fmt.Sprint(cause)
		}
	}()
	if s.ValidateFunc != nil {
		if _, errs := s.ValidateFunc(v, "value"); len(errs) > 0 {
			return fmt.Sprint(errs)
		}
	}
	if s.ValidateDiagFunc != nil {
		if diags := s.ValidateDiagFunc(v, cty.GetAttrPath("value")); diags.HasError() {
			return diags[0].Summary + " " + diags[0].Detail
		}
	}
	return ""
}

// valueAt returns the value at a dotted key, or nil.
func valueAt(x any, key string) any {
	for _, step := range strings.Split(key, ".") {
		switch v := x.(type) {
		case Values:
			x = v[step]
		case []any:
			if x = nil; len(v) > 0 {
				x = v[0]
			}
		default:
			return nil
		}
	}
	if items, ok := x.([]any); ok && len(items) == 0 {
		return nil
	}
	return x
}

// with returns a copy that has a value at a dotted key, or lacks the key if the value is nil. It adds the blocks on the way.
// Blocks that are equal stay equal, so that a collection with MinItems gets its required fields in each.
func with(values Values, key string, v any) Values {
	values = maps.Clone(values)
	name, rest, nested := strings.Cut(key, ".0.")
	if nested {
		blocks, _ := values[name].([]any)
		if blocks = slices.Clone(blocks); len(blocks) == 0 {
			blocks = []any{Values{}}
		}
		first, _ := blocks[0].(Values)
		for i, block := range blocks {
			if reflect.DeepEqual(block, any(first)) {
				blocks[i] = with(first, rest, v)
			}
		}
		v = blocks
	}
	if values[name] = v; v == nil {
		delete(values, name)
	}
	return values
}
