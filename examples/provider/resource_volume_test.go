package main

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/internal/scenario"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/internal/scenariotest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/provider/api"
)

func TestVolumeWithoutTheRulesFailsAtApply(t *testing.T) {
	c := start(t, "volume", scenario.WithoutRules)
	c.Plans("size = 10").Showing("will be updated in-place")
	if _, err := c.Apply(t.Context()); err == nil || !scenario.Shows(err.Error(), "a volume cannot shrink") {
		t.Fatalf("the apply gave %v", err)
	}
	c.Plans(`snapshot = "tuesday"`).Showing("will be updated in-place")
	c.Applies("PUT /volume/volume-1")
	scenariotest.Holds(t, c.API.Volumes(), api.Volume{Object: withID("volume-1"), Size: 20, Snapshot: "monday"})
}

func TestVolumeIsReplacedOnlyOnSomeChanges(t *testing.T) {
	c := start(t, "volume", scenario.WithRules)
	c.Plans("size = 10").Showing("must be replaced", "size = 20 -> 10 # forces replacement")

	c.Plans(`snapshot = "tuesday"`).Showing("must be replaced", `snapshot = "monday" -> "tuesday" # forces replacement`)
	c.Converges("DELETE /volume/volume-1", "POST /volume")

	c.Plans("size = 30", "snapshot = null").Showing("will be updated in-place", "size = 20 -> 30", `snapshot = "tuesday" -> null`)
	c.Converges("PUT /volume/volume-2")
	scenariotest.Holds(t, c.API.Volumes(), api.Volume{Object: withID("volume-2"), Size: 30, Snapshot: "tuesday"})
}
