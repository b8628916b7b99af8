package acctest

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// StateFile is the name of the state in the working directory.
const StateFile = "terraform.tfstate"

// Instance is a resource or data source in the state.
type Instance struct {
	Tainted bool
	// Attrs holds the values under dotted keys. "key.#" is a list's or set's length, "key.%" a map's.
	// A null is "".
	Attrs map[string]string
}

type stateFile struct {
	Outputs   map[string]struct{ Value any }
	Resources []struct {
		Module, Mode, Type, Name string
		Instances                []struct {
			IndexKey        json.RawMessage `json:"index_key"`
			Status, Deposed string
			Attributes      map[string]any
		}
	}
}

func (e *Env) readState() stateFile {
	e.t.Helper()
	var state stateFile
	content, err := os.ReadFile(filepath.Join(e.Dir(), StateFile))
	if os.IsNotExist(err) || err == nil && len(content) == 0 {
		return state
	}
	e.check(err)
	decoder := json.NewDecoder(strings.NewReader(string(content)))
	decoder.UseNumber()
	e.check(decoder.Decode(&state))
	return state
}

// State returns the state's instances by address. It does not run Terraform.
func (e *Env) State() map[string]Instance {
	e.t.Helper()
	instances := map[string]Instance{}
	for _, resource := range e.readState().Resources {
		name := resource.Type + "." + resource.Name
		if resource.Mode == "data" {
			name = "data." + name
		}
		if resource.Module != "" {
			name = resource.Module + "." + name
		}
		for _, stored := range resource.Instances {
			address := name
			if stored.IndexKey != nil {
				address += "[" + string(stored.IndexKey) + "]"
			}
			if stored.Deposed != "" {
				address += " (deposed " + stored.Deposed + ")"
			}
			instance := Instance{Tainted: stored.Status == "tainted", Attrs: map[string]string{}}
			for key, value := range stored.Attributes {
				flatten(instance.Attrs, key, value)
			}
			instances[address] = instance
		}
	}
	return instances
}

func flatten(into map[string]string, key string, value any) {
	switch value := value.(type) {
	case nil:
		into[key] = ""
	case []any:
		into[key+".#"] = strconv.Itoa(len(value))
		for i, element := range value {
			flatten(into, key+"."+strconv.Itoa(i), element)
		}
	case map[string]any:
		into[key+".%"] = strconv.Itoa(len(value))
		for name, element := range value {
			flatten(into, key+"."+name, element)
		}
	default:
		into[key] = fmt.Sprint(value)
	}
}

// Attr returns one of [Instance.Attrs], or the elements of a list or set joined by commas.
func (e *Env) Attr(address, key string) string {
	e.t.Helper()
	state := e.State()
	instance, ok := state[address]
	if !ok {
		e.t.Fatalf("%s is not in the state, which has %q", address, slices.Sorted(maps.Keys(state)))
	}
	return e.lookUp(instance.Attrs, key)
}

// ExpectAttr checks an [Env.Attr].
func (e *Env) ExpectAttr(address, key, want string) {
	e.t.Helper()
	if got := e.Attr(address, key); got != want {
		e.t.Fatalf("%s.%s = %q, want %q", address, key, got, want)
	}
}

// Output returns an output, or a dotted part of one, in the form of [Env.Attr].
func (e *Env) Output(key string) string {
	e.t.Helper()
	values := map[string]string{}
	for name, output := range e.readState().Outputs {
		flatten(values, name, output.Value)
	}
	return e.lookUp(values, key)
}

func (e *Env) lookUp(values map[string]string, key string) string {
	e.t.Helper()
	if value, ok := values[key]; ok {
		return value
	}
	length, err := strconv.Atoi(values[key+".#"])
	if err != nil {
		e.t.Fatalf("no %q among %v", key, values)
	}
	elements := make([]string, length)
	for i := range elements {
		elements[i] = e.lookUp(values, key+"."+strconv.Itoa(i))
	}
	return strings.Join(elements, ",")
}
