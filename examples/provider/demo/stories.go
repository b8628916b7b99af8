package main

import (
	"context"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/internal/scenario"
)

// A story applies a configuration, then plans again after an edit to its variables or an accident in the API.
type story struct {
	title, config, rule string
	edit                string
	accident            func(*scenario.Run, context.Context) error
	// symptom and cure are what the demo must show without the rule and with it.
	symptom, cure string
}

func stories() []story {
	return []story{{
		title:    `1. Gone status: the machine dies, and the API returns it with status = "gone"`,
		config:   "machine",
		rule:     `When(Prior("status").Is("gone")).Recreate("status")`,
		accident: (*scenario.Run).LoseMachine,
		symptom:  "The apply sends: []",
		cure:     `status = "gone" -> (known after apply) # forces replacement`,
	}, {
		title:   "2. No update API: a disk of an image grows",
		config:  "image",
		rule:    "When().ForceNew()",
		edit:    `disks = [{ size = 20, mounts = ["/", "/var"] }]`,
		symptom: "The next plan: 0 to add, 1 to change",
		cure:    "size = 10 -> 20 # forces replacement",
	}, {
		title:   "3. Editing one block of a set",
		config:  "policy_set",
		rule:    `Keyed("my_block", "attribute1")`,
		edit:    `blocks = [["alpha", "read", "eu"], ["beta", "write", "us"]]`,
		symptom: "The apply sends: [DELETE /block/",
		cure:    "The apply sends: [PUT /block/",
	}, {
		title:   "3. Editing one block of a list",
		config:  "policy_list",
		rule:    `Keyed("my_block", "attribute1")`,
		edit:    `blocks = [["alpha", "read", "eu"], ["beta", "write", "us"]]`,
		symptom: "The apply sends: [DELETE /block/block-2, POST /block]",
		cure:    "The apply sends: [PUT /block/block-2]",
	}, {
		title:   "4. Hidden dependency: a warehouse moves to another region, and the API deletes its grant",
		config:  "warehouse",
		rule:    `Parent("warehouse", "name") and ChildOf("warehouse", "warehouse").DeletedWithParent().Replace()`,
		edit:    `region = "us"`,
		symptom: "The next plan: 1 to add",
		cure:    `example_grant.usage["analyst"] must be replaced`,
	}, {
		title:   "5. False changes: nobody has touched the cluster",
		config:  "cluster",
		rule:    `When(Changed("auto_scale", "node_type")).Computed("revision"), and a Read that sets tags`,
		symptom: "revision = 1 -> (known after apply)",
		cure:    "The apply sends: [] The next plan: No changes.",
	}}
}
