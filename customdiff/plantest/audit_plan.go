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

// misuse returns the error of a rule, or of a call of the SDK's, that does not fit the schema.
func (o outcome) misuse() string {
	for _, d := range o.Errors {
		if brokenRule.MatchString(d.Summary) && !o.needsMeta {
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
	brokenRule = regexp.MustCompile(`bug in the provider|(SetNew|SetNewComputed|Clear)(: invalid key| only operates on computed keys)`)
	// lackOfMeta matches what a rule says after it has asserted the meta's type, with or without a panic.
	lackOfMeta    = regexp.MustCompile(`(?i)missingMeta|\bmeta\b|nil pointer|(provider|client) (is |was |has )?(not|un).{0,6}(configured|initiali)|unconfigured`)
	replacingRule = regexp.MustCompile(`\)\.(ForceNew|ForceNewExcept|Recreate)\(|^ChildOf`)
	rejectingRule = regexp.MustCompile(`is (not )?known.*\)\.Reject\(|^ChildOf`)
)

// hasFired reports whether a rule of this toolkit whose name matches has acted.
func (o outcome) hasFired(name *regexp.Regexp) bool {
	return slices.ContainsFunc(o.entries("Plan rule fired"), func(entry logEntry) bool { return name.MatchString(entry.Rule) })
}

// plan does not validate. Each plan has a server of its own, so that no claim or replacement carries over.
func (a *auditor) plan(provider *schema.Provider, c Case) outcome {
	key := planKey{provider, literal(c.Prior), literal(c.Config), c.Prior == nil}
	o, found := a.outcomes[key]
	if !found {
		o = a.planAnew(provider, c)
		a.outcomes[key] = o
	}
	return o
}

type planKey struct {
	provider      *schema.Provider
	prior, config string
	creating      bool
}

func (a *auditor) planAnew(provider *schema.Provider, c Case) (o outcome) {
	var log strings.Builder
	_, lacksMeta := a.meta.(missingMeta)
	defer func() {
		failure := fmt.Sprint(o.err())
		if cause := recover(); cause != nil {
			o.Action, o.panicked = Failed, fmt.Sprint(cause)
			failure = o.panicked
		}
		o.needsMeta = lacksMeta && lackOfMeta.MatchString(failure)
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

// madeUpText has many parts, since rules often split an ID.
const madeUpText = "arn:made:up:by:the:audit/a/b/c/d/e,f|g_h-i.j"

// applied returns the state that an apply of the plan might leave. What is unknown keeps its prior value, or gets a seed's, or
// else a made-up one: an empty collection, and a primitive that is zero unless filled is set.
func (a *auditor) applied(o outcome, prior Values, filled bool) Values {
	state := asValues(withGuesses(o.after.value, filled))
	for name, v := range o.Planned {
		switch {
		case v != any(Unknown):
		case prior[name] != nil && o.Action == Update:
			state[name] = prior[name]
		case a.seeded[name] != nil:
			state[name] = a.seeded[name]
		case name == "id":
			state[name] = madeUpText
		}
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
		return cty.StringVal(map[bool]string{true: madeUpText}[filled])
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
