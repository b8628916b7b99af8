package plantest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"cmp"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
)

// Audit finds the bugs in a resource's plans. It generates valid configurations and states from the schema, plans them with
// known and with unknown values, and returns one finding for each kind of bug and attribute. The same input gives the same findings.
//
//	for _, finding := range plantest.Audit(resourceMachine()) {
//		t.Error(finding)
//	}
//
// It needs no rule of this toolkit, and calls no CRUD function. An argument for which it finds no valid value, and a
// rule that fails for lack of a meta, are findings of the kind [NotCovered].
// Seeds are valid cases. They supply values that Audit cannot guess, states such as the server would leave, and the meta.
//
// What the SDK plans wrongly for the bare schema is no finding, and nor is a replacement or a rejection that a rule of this
// toolkit makes over an unknown value, as its documentation says. Audit tries a sample of values, so no findings is not a proof.
func Audit(resource *schema.Resource, seeds ...Case) []Finding {
	return audit(resource, nil, seeds)
}

// AuditProvider audits every resource of a provider, on all cores. meta may be nil. seeds has the seeds by resource type.
// Rules get the meta and may use it, so it should be a fake. A seed's Meta takes its place for that seed's resource.
func AuditProvider(provider *schema.Provider, meta any, seeds map[string][]Case) []Finding {
	names := slices.Sorted(maps.Keys(provider.ResourcesMap))
	found, cores := make([][]Finding, len(names)), make(chan struct{}, runtime.GOMAXPROCS(0))
	var audits sync.WaitGroup
	for i, name := range names {
		cores <- struct{}{}
		audits.Add(1)
		go func() {
			defer func() { <-cores; audits.Done() }()
			found[i] = audit(provider.ResourcesMap[name], meta, seeds[name])
			for j := range found[i] {
				found[i][j].Resource = name
			}
		}()
	}
	audits.Wait()
	all := slices.Concat(found...)
	for _, name := range slices.Sorted(maps.Keys(seeds)) {
		if provider.ResourcesMap[name] == nil {
			all = append(all, Finding{Kind: NotCovered, Resource: name, Detail: "It has seeds, and the provider has no such resource.", Cure: "correct the name."})
		}
	}
	return all
}

// auditor audits one resource.
type auditor struct {
	t    resourceType
	meta any
	// whole is the resource itself. withoutRules lacks its CustomizeDiff, and bare also its DiffSuppressFuncs.
	whole, withoutRules, bare *schema.Provider

	// seeded has what the seeds' states give the ID and the Computed attributes.
	seeded    Values
	outcomes  map[planKey]outcome
	arguments []*argument
	findings  []Finding
	// hasState is set once any state has planned no change, and refusedState is the last error about one that has not.
	hasState     bool
	refusedState string
	// shrinking is set while a finding's case is being made smaller. What else shows meanwhile is not reported.
	shrinking bool
}

func audit(resource *schema.Resource, meta any, seeds []Case) []Finding {
	if resource.CustomizeDiff == nil && !hasPlanFunctions(resource.SchemaMap()) {
		return nil
	}
	for _, seed := range seeds {
		if seed.Meta != nil {
			meta = seed.Meta
		}
	}
	if meta == nil {
		meta = missingMeta{}
	}
	withoutRules := *resource
	withoutRules.CustomizeDiff = nil
	a := &auditor{outcomes: map[planKey]outcome{}, meta: meta, whole: providerOf(resource), withoutRules: providerOf(&withoutRules), bare: providerOf(bareResource(resource))}
	var err error
	if a.t, err = typeOf(context.Background(), a.whole, onlyType); err != nil {
		return []Finding{{Kind: NotCovered, Detail: err.Error(), Cure: "correct the schema."}}
	}
	seeds = a.validSeeds(seeds)
	a.seeded = Values{}
	for _, seed := range slices.Backward(seeds) {
		maps.Copy(a.seeded, seed.Prior)
	}
	a.arguments = argumentsOf(a.t.fields, "", seeds)
	for i, base := range a.generate(seeds) {
		a.check(base, i < len(seeds))
	}
	if !a.hasState && a.refusedState != "" {
		a.notCovered("", "No change to an existing resource was checked, because each made-up state was refused: "+a.refusedState, "give Audit a seed with a Prior.")
	}
	slices.SortStableFunc(a.findings, func(x, y Finding) int {
		return cmp.Or(cmp.Compare(x.Attribute, y.Attribute), cmp.Compare(x.Kind, y.Kind))
	})
	return a.findings
}

// validSeeds returns the seeds in the form that plans have: with []any and Values at every depth.
func (a *auditor) validSeeds(seeds []Case) (valid []Case) {
	for i, seed := range seeds {
		prior, config, err := a.t.decodeCase(seed)
		if err == nil && (config.IsNull() || !config.IsWhollyKnown()) {
			err = errors.New("it needs a Config whose values are known")
		}
		if err == nil {
			seed = Case{Prior: asValues(prior), Config: asValues(config)}
			err = cmp.Or(a.validity(seed.Config).err(), a.plan(a.whole, seed).err())
		}
		if err != nil {
			a.findings = append(a.findings, Finding{Kind: NotCovered, Detail: fmt.Sprintf("Seed %d is not valid: %v", i+1, err), Cure: "correct the seed."})
		} else {
			valid = append(valid, seed)
		}
	}
	return valid
}

func (a *auditor) has(kind Kind, key string) bool {
	return slices.ContainsFunc(a.findings, func(f Finding) bool { return f.Kind == kind && f.Attribute == key })
}

func (a *auditor) notCovered(key, detail, cure string) {
	if !a.has(NotCovered, key) {
		a.findings = append(a.findings, Finding{Kind: NotCovered, Attribute: key, Detail: detail, Cure: cure})
	}
}

func hasPlanFunctions(fields map[string]*schema.Schema) bool {
	for _, s := range fields {
		element, _ := s.Elem.(*schema.Schema)
		if s.DiffSuppressFunc != nil || s.StateFunc != nil || hasPlanFunctions(attr.FieldsOf(s)) || element != nil && hasPlanFunctions(map[string]*schema.Schema{"": element}) {
			return true
		}
	}
	return false
}

func bareResource(resource *schema.Resource) *schema.Resource {
	bare := *resource
	bare.CustomizeDiff, bare.SchemaFunc, bare.Schema = nil, nil, map[string]*schema.Schema{}
	for name, s := range resource.SchemaMap() {
		bare.Schema[name] = bareSchema(s)
	}
	return &bare
}

func bareSchema(s *schema.Schema) *schema.Schema {
	bare := *s
	bare.DiffSuppressFunc = nil
	switch element := s.Elem.(type) {
	case *schema.Schema:
		bare.Elem = bareSchema(element)
	case *schema.Resource:
		bare.Elem = bareResource(element)
	}
	return &bare
}
