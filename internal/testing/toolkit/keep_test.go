package toolkit

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
)

// meansTheSame stands for a comparison that asks a server, to which case and the word "none" mean nothing.
func meansTheSame(key string) customdiff.Condition {
	return customdiff.Holds(key+" means the same", func(_ context.Context, v *customdiff.Values, _ any) (bool, error) {
		meaning := func(s customdiff.Subject) []string {
			words := strings.FieldsFunc(strings.ToLower(fmt.Sprint(customdiff.Get[any](v, s))), func(r rune) bool { return strings.ContainsRune("[] :", r) })
			slices.Sort(words)
			return slices.DeleteFunc(words, func(word string) bool { return word == "none" })
		}
		return slices.Equal(meaning(customdiff.Prior(key)), meaning(customdiff.Planned(key))), nil
	})
}

// keptThing has ForceNew on every shape of attribute, and keeps each that means the same. Its ID shows what SetID saw.
func keptThing(later ...rule) *schema.Resource {
	f := fields{
		"plain": forceNew(text()), "filled": forceNew(serverSet(text())), "members": forceNew(texts(schema.TypeSet)),
		"zones": forceNew(texts(schema.TypeList)), "tags": forceNew(texts(schema.TypeMap)), "note": text(),
		"pools": forceNew(serverSet(texts(schema.TypeSet))),
		"column": forceNew(blocks(schema.TypeList, fields{
			"expression": forceNew(text()), "class": forceNew(serverSet(text())), "options": forceNew(texts(schema.TypeSet)), "note": text(),
		})),
		"step": blocks(schema.TypeList, fields{"command": text()}),
	}
	var rules []rule
	for _, key := range []string{"plain", "filled", "members", "zones", "tags", "pools"} {
		rules = append(rules, customdiff.When(meansTheSame(key)).Keep(key))
	}
	id := customdiff.From(func(_ context.Context, v *customdiff.Values, _ any) (string, error) {
		return customdiff.Get[string](v, customdiff.Planned("plain")) + "-" + customdiff.Get[string](v, customdiff.Planned("note")), nil
	})
	return resource(f, slices.Concat(rules, []rule{
		customdiff.Keyed("column").When(meansTheSame("expression"), meansTheSame("class")).Keep("expression", "class"),
		customdiff.Keyed("column").When(meansTheSame("options")).Keep("options"),
		customdiff.Keyed("step").When(meansTheSame("command")).Keep("command"),
		customdiff.When().ForceNew("step"),
		customdiff.When(customdiff.Changed()).SetID(id),
	}, later)...)
}

func TestKeepUndoesForceNew(t *testing.T) {
	column := func(expression, note string) V {
		return V{"expression": expression, "class": expression, "options": L{expression}, "note": note}
	}
	config := V{
		"plain": "a", "filled": "a", "members": L{"a", "b"}, "zones": L{"a", "b"}, "tags": V{"k": "a"}, "pools": L{"a"}, "note": "n",
		"column": L{column("a", "n"), column("b", "n")}, "step": L{V{"command": "a"}, V{"command": "b"}},
	}
	prior := with(config, "id", "a-n")
	r := keptThing(
		customdiff.When(customdiff.Changed("plain", "filled", "members", "zones", "tags", "pools", "column.*.expression", "step")).Warn("Changed", "Yes."),
		customdiff.When(customdiff.Replacing()).Warn("Replaced", "Yes."))
	for key, spellings := range map[string]L{
		"plain": {"A"}, "filled": {"A"}, "members": {L{"A", "b"}, L{"a", "b", "none"}, L{"a b"}}, "pools": {L{"A"}},
		"zones": {L{"A", "b"}, L{"a", "b", "none"}, L{"a b"}}, "tags": {V{"k": "A"}, V{"K": "a"}, V{"k": "a", "none": "none"}},
		"column": {L{column("A", "n"), column("B", "n")}}, "step": {L{V{"command": "A"}, V{"command": "b"}}},
	} {
		for _, spelling := range spellings {
			why, respelt := fmt.Sprint(key, " as ", spelling), with(config, key, spelling)
			check(t, r,
				row{why, prior, respelt, "no-op", nil},
				row{why + " beside a change", prior, with(respelt, "note", "m"), "update", V{key: config[key], "id": "a-m"}})
		}
	}
	for key, nothing := range (V{"plain": "none", "members": L{"none"}, "zones": L{"none"}, "tags": V{"none": "none"}}) {
		check(t, r,
			row{key + " is added", with(prior, key, nil), with(config, key, nothing), "no-op", nil},
			row{key + " is added beside a change", with(prior, key, nil), with(config, key, nothing, "note", "m"), "update", V{key: nil}},
			row{key + " is removed", with(prior, key, nothing), with(config, key, nil), "no-op", nil},
			row{key + " is removed beside a change", with(prior, key, nothing), with(config, key, nil, "note", "m"), "update", V{key: nothing}})
	}
	const replaced = "\nWarning: Changed (a-n): Yes.\nWarning: Replaced (a-n): Yes."
	check(t, r,
		row{"one block is kept and another is updated", prior, with(config, "column", L{column("A", "n"), column("b", "m")}), "update", V{"column": L{column("a", "n"), column("b", "m")}}},
		row{"a block is both kept and updated", prior, with(config, "column", L{column("A", "m"), column("b", "n")}), "update", V{"column": L{column("a", "m"), column("b", "n")}}},
		row{
			"one block is kept and another replaces", prior, with(config, "column", L{column("A", "n"), with(column("b", "n"), "expression", "c")}),
			"replace (column.1.expression)" + replaced, nil,
		},
		row{"a later ForceNew blames the real change", prior, with(config, "step", L{V{"command": "A"}, V{"command": "c"}}), "replace (step.1.command)" + replaced, nil},
		row{"unknown", prior, with(config, "members", unknown), "replace (members)\nWarning: Replaced (a-n): Yes.", nil},
	)
}

func TestKeepUndoesForceNewUnderTerraform(t *testing.T) {
	t.Parallel()
	var remote journal
	resources := func() map[string]*schema.Resource {
		r := keptThing()
		write := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId(fmt.Sprint(d.Get("plain"), "-", d.Get("note")))
			if !d.IsNewResource() {
				keys := []string{"plain", "filled", "members", "zones", "tags", "pools", "note", "step", "column.0.expression", "column.0.class", "column.0.options", "column.1.note"}
				remote.add("update %s %v", d.Id(), slices.DeleteFunc(keys, func(key string) bool { return !d.HasChange(key) }))
			}
			return nil
		}
		r.CreateContext, r.UpdateContext = write, write
		return map[string]*schema.Resource{"toy_thing": r}
	}
	thing := func(spelling, note, secondNote, secondCommand string) string {
		return fmt.Sprintf(`
resource "toy_thing" "t" {
  plain   = %[1]q
  filled  = %[1]q
  members = [%[1]q, "b"]
  pools   = [%[1]q]
  zones   = [%[1]q, "b"]
  tags    = { %[1]q = %[1]q }
  note    = %[2]q
  column {
    expression = %[1]q
    class      = %[1]q
    options    = [%[1]q]
  }
  column {
    expression = "b"
    class      = "b"
    note       = %[3]q
  }
  step { command = %[1]q }
  step { command = %[4]q }
}`, spelling, note, secondNote, secondCommand)
	}
	underTerraform(t, resources,
		remote.step(thing("a", "n", "n", "b"), "toy_thing.t create", ""),
		remote.step(thing("A", "n", "n", "b"), "", ""),
		remote.step(thing("A", "m", "n", "b"), "toy_thing.t update", "update a-m [note]"),
		remote.step(thing("A", "m", "m", "b"), "toy_thing.t update", "update a-m [column.1.note]"),
		remote.step(thing("A", "m", "m", "c"), "toy_thing.t replace", ""),
	)
}
