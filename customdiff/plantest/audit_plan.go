package plantest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-log/tflogtest"
	"github.com/hashicorp/terraform-plugin-log/tfsdklogtest"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"encoding/json"
	"regexp"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/protocol"
)

// missingMeta stands in for a meta that was not given. A failed type assertion names it, which tells that failure from a bug.
type missingMeta struct{}

// outcome is a plan that the audit has made. A panic, and a rule that lacks its meta, count as Failed.
type outcome struct {
	change
	panicked  string
	needsMeta bool
	log       string
}

func (o outcome) isValid() bool { return o.Action != Failed }

// isRejection reports whether the resource has refused the case on purpose.
func (o outcome) isRejection() bool { return len(o.Errors) > 0 && !o.needsMeta && o.misuse() == "" }

// misuse returns the error of a rule of this toolkit that does not fit the schema.
func (o outcome) misuse() string {
	for _, d := range o.Errors {
		if strings.Contains(d.Summary, "bug in the provider") && !o.needsMeta {
			return d.Summary
		}
	}
	return ""
}

// logEntry is a line of the SDK's log or of this toolkit's.
type logEntry struct {
	Level     string `json:"@level"`
	Message   string `json:"@message"`
	Attribute string `json:"tf_attribute_path"`
	Error     string `json:"error"`
	Rule      string `json:"rule"`
}

func (o outcome) entries(containing string) (entries []logEntry) {
	for _, line := range strings.Split(o.log, "\n") {
		var entry logEntry
		if strings.Contains(line, containing) && json.Unmarshal([]byte(line), &entry) == nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

var (
	replacingRule = regexp.MustCompile(`\)\.(ForceNew|ForceNewExcept|Recreate)\(|^ChildOf`)
	rejectingRule = regexp.MustCompile(`is (not )?known.*\)\.Reject\(|^ChildOf`)
)

// hasFired reports whether a rule of this toolkit whose name matches has acted.
func (o outcome) hasFired(name *regexp.Regexp) bool {
	return slices.ContainsFunc(o.entries("Plan rule fired"), func(entry logEntry) bool { return name.MatchString(entry.Rule) })
}

// plan does not validate. Each plan has a server of its own, so that no claim or replacement carries over.
func (a *auditor) plan(provider *schema.Provider, c Case) (o outcome) {
	var log strings.Builder
	_, lacksMeta := a.meta.(missingMeta)
	defer func() {
		failure := fmt.Sprint(o.Errors)
		if cause := recover(); cause != nil {
			o.Action, o.panicked = Failed, fmt.Sprint(cause)
			failure = o.panicked
		}
		// A rule that asserts the meta's type without a panic goes on with nil.
		o.needsMeta = lacksMeta && (strings.Contains(failure, "missingMeta") || strings.Contains(o.panicked, "nil pointer"))
		o.log = log.String()
	}()
	prior, config, err := a.t.decodeCase(c)
	if err == nil {
		ctx := tflogtest.RootLogger(tfsdklogtest.RootLogger(context.Background(), &log), &log)
		o.change, err = a.t.plan(ctx, serveWith(provider, a.meta), proposal{prior: instance{value: prior}, config: config})
	}
	if err != nil {
		o.Action, o.Errors = Failed, []Diagnostic{{Summary: err.Error()}}
	}
	return o
}

// validity takes a panic of a validator for a refusal, since the configuration is only a guess.
func (a *auditor) validity(config Values) (result Result) {
	refuse := func(cause any) { result = Result{Action: Failed, Errors: []Diagnostic{{Summary: fmt.Sprint(cause)}}} }
	defer func() {
		if cause := recover(); cause != nil {
			refuse(cause)
		}
	}()
	value, err := a.t.object(config)
	if err == nil {
		result, err = a.t.validate(context.Background(), a.whole.GRPCProvider(), value)
	}
	if err != nil {
		refuse(err)
	}
	return result
}

// applied returns the state that an apply of the plan might leave. What is unknown keeps its prior value or, if it has none,
// gets a made-up one: an empty collection, and a primitive that is zero unless filled is set.
func (o outcome) applied(prior Values, filled bool) Values {
	state := asValues(withGuesses(o.after.value, filled))
	for name, v := range o.Planned {
		if v == any(Unknown) && prior[name] != nil && o.Action == Update {
			state[name] = prior[name]
		}
	}
	if o.Planned["id"] == any(Unknown) && o.Action != Update {
		state["id"] = "test"
	}
	return state
}

func withGuesses(v cty.Value, filled bool) cty.Value {
	switch t := v.Type(); {
	case v.IsWhollyKnown():
		return v
	case v.IsKnown():
		return protocol.MapParts(v, func(_ string, part cty.Value) cty.Value { return withGuesses(part, filled) })
	case t == cty.String:
		return cty.StringVal(map[bool]string{true: "computed"}[filled])
	case t == cty.Number:
		return cty.NumberIntVal(map[bool]int64{true: 1}[filled])
	case t == cty.Bool:
		return cty.BoolVal(filled)
	case t.IsMapType():
		return cty.MapValEmpty(t.ElementType())
	case t.IsSetType():
		return cty.SetValEmpty(t.ElementType())
	case t.IsListType():
		return cty.ListValEmpty(t.ElementType())
	}
	return cty.NullVal(v.Type())
}

func asValues(v cty.Value) Values {
	values, _ := toGo(v).(Values)
	return values
}
