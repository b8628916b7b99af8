package plantest

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"cmp"
	"math/rand/v2"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
)

// generate returns valid cases: the seeds, the smallest configuration, and some that set as many arguments as they can.
func (a *auditor) generate(seeds []Case) []Case {
	cases := slices.Clone(seeds)
	smallest, why := a.repair(a.completed(Values{}, 0))
	if why != "" && len(seeds) > 0 {
		smallest, why = seeds[0].Config, ""
	}
	if why != "" {
		if len(a.findings) == 0 {
			a.notCovered("", "No valid configuration could be generated: "+why, "give Audit a seed.")
		}
		return nil
	}
	cases = append(cases, Case{Config: smallest})
	rounds := fewestRounds
	for _, arg := range a.arguments {
		rounds = max(rounds, len(arg.choices))
	}
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // The order must be the same in every run.
	for round := range rounds {
		order := slices.Clone(a.arguments)
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		// What conflicts with others comes first, until it has had its turn.
		slices.SortStableFunc(order, func(x, y *argument) int { return cmp.Compare(x.timesCovered(), y.timesCovered()) })
		cases = append(cases, Case{Config: a.cover(a.grow(smallest, order, round))})
	}
	for _, c := range cases {
		a.cover(c.Config)
	}
	for _, arg := range a.arguments {
		if config, found := a.find(smallest, arg); found {
			cases = append(cases, Case{Config: a.cover(config)})
		} else if !arg.covered && !a.isUnderGap(arg.key) {
			a.notCovered(arg.key, "No valid configuration with this argument could be generated.", "give Audit a seed that sets it.")
		}
	}
	return cases
}

const fewestRounds = 4

func (arg *argument) timesCovered() int { return map[bool]int{true: 1}[arg.covered] }

func (a *auditor) cover(config Values) Values {
	for _, arg := range a.arguments {
		arg.covered = arg.covered || valueAt(config, arg.key) != nil
	}
	return config
}

func (a *auditor) isUnderGap(key string) bool {
	return slices.ContainsFunc(a.findings, func(f Finding) bool { return f.Kind == NotCovered && strings.HasPrefix(key, f.Attribute+".") })
}

// find looks for a valid configuration with an argument that none has had yet, in place of those that conflict with it.
func (a *auditor) find(config Values, arg *argument) (_ Values, found bool) {
	if arg.covered {
		return nil, false
	}
	for _, outer := range a.arguments {
		for _, rival := range slices.Concat(outer.schema.ExactlyOneOf, outer.schema.ConflictsWith) {
			if strings.HasPrefix(arg.key+".", outer.key+".") && valueAt(config, rival) != nil {
				config = with(config, rival, nil)
			}
		}
	}
	for i := range arg.choices {
		if repaired, why := a.repair(a.adding(config, arg, i), arg); why == "" {
			return repaired, true
		}
	}
	return nil, false
}

// grow sets each argument to the round's choice if that is valid. The second pass adds those that need another one.
func (a *auditor) grow(config Values, order []*argument, round int) Values {
	all := config
	for _, arg := range order {
		all = a.adding(all, arg, a.choiceIn(round, arg))
	}
	if len(a.errorsOf(all)) == 0 {
		return all
	}
	for range 2 {
		order = slices.DeleteFunc(order, func(arg *argument) bool {
			more := a.adding(config, arg, a.choiceIn(round, arg))
			if reflect.DeepEqual(more, config) || len(a.errorsOf(more)) == 0 {
				config = more
				return true
			}
			return false
		})
	}
	return config
}

// choiceIn gives an argument each of its choices in turn. Each time that they start again, it shifts them by its own position
// among the arguments, so that other combinations come up.
func (a *auditor) choiceIn(round int, arg *argument) int {
	return round + round/max(len(arg.choices), 1)*slices.Index(a.arguments, arg)
}

// adding sets an argument, and whatever the schema then demands.
func (a *auditor) adding(config Values, arg *argument, choice int) Values {
	if len(arg.choices) == 0 || attr.HoldsBlocks(arg.schema) && valueAt(config, arg.key) != nil {
		return config
	}
	return a.completed(with(config, arg.key, arg.choices[choice%len(arg.choices)]), choice)
}

// completed adds the arguments that are Required, or RequiredWith one that is set.
func (a *auditor) completed(config Values, choice int) Values {
	var demanded []string
	for _, arg := range a.arguments {
		if valueAt(config, arg.key) != nil {
			demanded = append(demanded, arg.schema.RequiredWith...)
		}
	}
	for _, arg := range a.arguments {
		end := strings.LastIndex(arg.key, ".0.")
		isDue := arg.schema.Required && (end < 0 || valueAt(config, arg.key[:end]) != nil) || slices.Contains(demanded, arg.key)
		if isDue && len(arg.choices) > 0 && valueAt(config, arg.key) == nil {
			config = with(config, arg.key, arg.choices[choice%len(arg.choices)])
		}
	}
	return config
}

// repair changes one argument at a time, apart from the fixed ones, for as long as that takes errors away. why is "" if none is left.
func (a *auditor) repair(config Values, fixed ...*argument) (_ Values, why string) {
	errs := a.errorsOf(config)
	for improved := true; improved && len(errs) > 0; {
		improved = false
		for _, arg := range a.arguments {
			text := fmt.Sprint(errs)
			if name := arg.key[strings.LastIndexByte(arg.key, '.')+1:]; slices.Contains(fixed, arg) || !strings.Contains(strings.ToLower(text), name) {
				continue
			}
			for _, v := range valuesNamedIn(text, a.namedType(arg)) {
				if validatorError(arg.element(), v) == "" {
					arg.offer(arg.wrap(v))
				}
			}
			for i := 0; i < len(arg.choices) && len(errs) > 0; i++ {
				other := a.adding(config, arg, i)
				if fewer := a.errorsOf(other); len(fewer) < len(errs) {
					config, errs, improved = other, fewer, true
				}
			}
		}
	}
	if len(errs) > 0 {
		return config, errs[0].String()
	}
	return config, ""
}

// namedType is the schema under which an error's words are tried as values of the argument. Only strings are.
func (a *auditor) namedType(arg *argument) *schema.Schema {
	if attr.HoldsBlocks(arg.schema) || arg.element().Type != schema.TypeString {
		return &schema.Schema{}
	}
	return arg.element()
}

// errorsOf returns why a configuration cannot be created. The schema's errors count double, so that passing it is an improvement.
func (a *auditor) errorsOf(config Values) []Diagnostic {
	if validity := a.validity(config); validity.Action == Failed {
		return slices.Repeat(validity.Errors, 2)
	}
	o := a.observe("", Case{Config: config})
	if !o.isValid() && len(o.Errors) == 0 {
		return []Diagnostic{{Summary: o.panicked}}
	}
	return o.Errors
}
