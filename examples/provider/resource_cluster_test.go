package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/internal/scenario"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/internal/scenariotest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/provider/api"
)

const (
	spacedSettings = `settings = "{ \"swap\": false }"`
	noAutoScale    = `auto_scale = []`
)

// explains asserts that the log of a plan has a line that says why it is not empty, with each of the texts.
func explains(t *testing.T, c scenariotest.Check, vars string, texts ...string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log")
	c.Env["TF_LOG"], c.Env["TF_LOG_PATH"] = "DEBUG", path
	c.Plans(vars)
	delete(c.Env, "TF_LOG")
	delete(c.Env, "TF_LOG_PATH")
	log, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	_, line, _ := strings.Cut(string(log), "Plan is not empty")
	line, _, _ = strings.Cut(line, "\n")
	for _, text := range texts {
		if !strings.Contains(line, text) {
			t.Errorf("the log line lacks %q: %s", text, line)
		}
	}
}

func TestClusterWithoutTheRulesAlwaysChanges(t *testing.T) {
	c := start(t, "cluster", scenario.WithoutRules, `node_type = "large"`)
	c.Plans().Showing("revision = 1 -> (known after apply)", "tags = (known after apply)").Lacking("~ auto_scale")
	c.Applies("PUT /cluster/cluster-1")
	c.Plans().Showing("revision = 2 -> (known after apply)", "tags = (known after apply)")
	c.Plans(spacedSettings).Showing("must be replaced", "-> (known after apply) # forces replacement")
	c.Plans("node_type = null").Lacking(`"large" ->`)
	explains(t, c, noAutoScale, "tags (known after apply)")
}

func TestClusterChangesOnlyWhenItIsChanged(t *testing.T) {
	c := start(t, "cluster", scenario.WithRules, `node_type = "large"`, spacedSettings)
	c.PlansNothing()
	c.PlansNothing(`node_type = "large"`, noAutoScale)

	explains(t, c, "node_type = null", "node_type", "revision (known after apply)", `("node_type")`, "When(auto_scale or node_type changes).Computed(")
	c.Plans().Showing("will be updated in-place", `node_type = "large" -> "small"`, "revision = 1 -> (known after apply)")
	c.Converges("PUT /cluster/cluster-1")

	c.Plans("auto_scale = [{ min = 3, max = 0 }]").Showing("min = 2 -> 3", "revision = 2 -> (known after apply)").Lacking("user_data")
	c.Converges("PUT /cluster/cluster-1")
	scenariotest.Holds(t, c.API.Clusters(), api.Cluster{
		Object: withID("cluster-1"), NodeType: "small", AutoScale: api.AutoScale{Min: 3, Max: 8},
		Settings: `{"swap":false}`, UserData: `boot {"swap":false}`, Revision: 3,
	})

	c.Plans(`settings = "{ \"swap\": true }"`, noAutoScale).Showing("must be replaced", "-> (known after apply) # forces replacement")
	c.Converges("DELETE /cluster/cluster-1", "POST /cluster")
	scenariotest.Holds(t, c.API.Clusters(), api.Cluster{
		Object: withID("cluster-2"), NodeType: "small", AutoScale: api.AutoScale{Min: 1, Max: 8},
		Settings: `{"swap":true}`, UserData: `boot {"swap":true}`, Revision: 1,
	})
}
