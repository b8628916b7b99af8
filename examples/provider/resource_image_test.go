package main

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/internal/scenario"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/internal/scenariotest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/provider/api"
)

const biggerDisk = `disks = [{ size = 20, mounts = ["/", "/var"] }]`

func image(id, name, team string, disks ...api.Disk) api.Image {
	return api.Image{Object: withID(id), Name: name, Labels: map[string]string{"team": team}, Disks: disks}
}

func TestImageWithoutTheRuleNeverChanges(t *testing.T) {
	c := start(t, "image", scenario.WithoutRules)
	c.Plans(biggerDisk).Showing("will be updated in-place")
	c.Applies()
	scenariotest.Holds(t, c.API.Images(), image("image-1", "base", "web", api.Disk{Size: 10, Mounts: []string{"/", "/var"}}))
	c.Plans().Showing("will be updated in-place")
}

func TestImageIsReplacedOnAnyChange(t *testing.T) {
	c := start(t, "image", scenario.WithRules)
	c.PlansNothing()
	for vars, blamed := range map[string]string{
		`name = "next"`:              `name = "base" -> "next" # forces replacement`,
		`labels = { team = "data" }`: `labels = { # forces replacement`,
		`labels = {}`:                `# forces replacement`,
		`disks = []`:                 `- disk { # forces replacement`,
		`disks = [{ size = 10, mounts = ["/", "/srv"] }]`:                            `mounts = [ # forces replacement`,
		`disks = [{ size = 10, mounts = ["/", "/var"] }, { size = 5, mounts = [] }]`: `+ disk { # forces replacement`,
	} {
		c.Plans(vars).Showing("example_image.base must be replaced", blamed)
	}

	c.Plans(biggerDisk).Showing(`+/- resource "example_image" "base"`, "size = 10 -> 20 # forces replacement").
		Lacking("{ # forces replacement", "[ # forces replacement")
	c.Converges("POST /image", "DELETE /image/image-1") // The order of create_before_destroy.
	scenariotest.Holds(t, c.API.Images(), image("image-2", "base", "web", api.Disk{Size: 20, Mounts: []string{"/", "/var"}}))
}
