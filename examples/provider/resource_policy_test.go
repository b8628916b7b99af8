package main

import (
	"maps"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/internal/scenario"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/internal/scenariotest"
)

const (
	editedBlock     = `blocks = [["alpha", "read", "eu"], ["beta", "write", "us"]]`
	reorderedBlocks = `blocks = [["beta", "write", "us"], ["alpha", "read", "eu"]]`
)

// blockID looks an ID up, since a set creates its blocks in the order of their hashes.
func blockID(t *testing.T, c scenariotest.Check, key string) string {
	t.Helper()
	blocks, err := c.API.Blocks().List(t.Context())
	for _, block := range blocks {
		if block.Attribute1 == key {
			return block.ID
		}
	}
	t.Fatalf("no block %s in %v (%v)", key, blocks, err)
	return ""
}

func holdsBlocks(t *testing.T, c scenariotest.Check, want map[string]string) {
	t.Helper()
	blocks, err := c.API.Blocks().List(t.Context())
	got := map[string]string{}
	for _, block := range blocks {
		got[block.Attribute1] += block.Attribute2 + " " + block.Attribute3
	}
	if err != nil || !maps.Equal(got, want) {
		t.Fatalf("the API has %v (%v), want %v", got, err, want)
	}
}

func TestPolicySetWithoutKeysRecreatesTheBlock(t *testing.T) {
	c := start(t, "policy_set", scenario.WithoutRules)
	c.Plans(editedBlock).Showing("- my_block {", "+ my_block {")
	c.Applies("DELETE /block/"+blockID(t, c, "beta"), "POST /block")
}

func TestPolicyListWithoutKeysNeverSettles(t *testing.T) {
	c := start(t, "policy_list", scenario.WithoutRules, reorderedBlocks)
	c.Plans().Showing(`attribute1 = "alpha" -> "beta"`)
	c.Applies("DELETE /block/block-2", "DELETE /block/block-1", "POST /block", "POST /block")
	c.Plans().Showing(`attribute1 = "alpha" -> "beta"`)
}

func TestPolicyBlocksArePairedByKey(t *testing.T) {
	for _, config := range []string{"policy_set", "policy_list"} {
		t.Run(config, func(t *testing.T) {
			c := start(t, config, scenario.WithRules)
			c.Plans(editedBlock).Showing("will be updated in-place")
			c.Converges("PUT /block/" + blockID(t, c, "beta"))
			holdsBlocks(t, c, map[string]string{"alpha": "read eu", "beta": "write us"})

			// The fixed attribute differs at this position, but the key does too.
			c.Plans(`blocks = [["gamma", "read", "asia"], ["beta", "write", "us"]]`).Showing("will be updated in-place")
			c.Converges("DELETE /block/"+blockID(t, c, "alpha"), "POST /block")
			holdsBlocks(t, c, map[string]string{"gamma": "read asia", "beta": "write us"})

			c.Plans(`blocks = [["gamma", "read", "asia"], ["beta", "write", "eu"]]`).Showing("must be replaced", "# forces replacement")
			c.Converges("DELETE /policy/policy-1", "POST /policy", "POST /block", "POST /block")
			holdsBlocks(t, c, map[string]string{"gamma": "read asia", "beta": "write eu"})

			_, err := c.Plan(t.Context(), `blocks = [["beta", "read", "eu"], ["beta", "write", "eu"]]`)
			if err == nil || !scenario.Shows(err.Error(), "another block has the same attribute1") {
				t.Fatalf("a repeated key gave %v", err)
			}
		})
	}
}

func TestPolicyListShowsOneLineAndReordersForFree(t *testing.T) {
	c := start(t, "policy_list", scenario.WithRules)
	c.Plans(editedBlock).
		Showing(`~ my_block { ~ attribute2 = "read" -> "write" # (3 unchanged attributes hidden) } # (1 unchanged block hidden)`)
	c.Applies("PUT /block/block-2")

	c.Plans(reorderedBlocks).Showing("will be updated in-place", `block_id = "block-1" -> "block-2"`)
	c.Converges()
	holdsBlocks(t, c, map[string]string{"alpha": "read eu", "beta": "write us"})
}
