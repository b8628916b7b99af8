package customdiff_test

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

func TestMessagesReadAsEnglish(t *testing.T) {
	not, or, and := customdiff.Not, customdiff.Or, customdiff.And
	set, unset, mysql := customdiff.Configured("name"), customdiff.Configured("ratio"), customdiff.Planned("engine").Is("mysql")
	long := customdiff.Value(customdiff.Planned("name"), "is long", func(name string) bool { return len(name) > 9 })
	for want, conditions := range map[string][]customdiff.Condition{
		"cannot be set": {},
		"cannot be set on create unless ratio is set":                                  {customdiff.Creating(), not(unset)},
		`cannot be set when engine is "mysql", unless ratio is set or name is long`:    {mysql, not(unset), not(long)},
		`cannot be set when engine is "mysql" or ratio is set`:                         {or(mysql, unset)},
		`cannot be set when name is set, and either engine is "mysql" or ratio is set`: {set, or(mysql, unset)},
		`cannot be set when name is set and engine is "mysql", or ratio is set`:        {or(and(set, mysql), unset)},
		`cannot be set when ratio is not set or engine is neither "a" nor "b"`:         {or(not(unset), not(customdiff.Planned("engine").Is("a", "b")))},
		`cannot be set when it exists already or neither ratio nor tags is set`:        {or(not(customdiff.Creating()), not(customdiff.Configured("ratio", "tags")))},
		`cannot be set when ratio is set or it is not the case that name is long`:      {or(unset, not(long))},
		`cannot be set unless name is set and ratio is set`:                            {not(and(set, unset))},
	} {
		got, err := plantest.Plan(resource(wide(), customdiff.When(conditions...).Forbid("size")), plantest.Case{Config: V{"name": "a", "engine": "mysql", "size": 1}})
		if err != nil || got.String() != "failed\nError: size: "+want {
			t.Errorf("got %s, %v\nwant %s", got, err, want)
		}
	}
}
