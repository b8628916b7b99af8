// Command provider is an example SDKv2 provider whose plans are put right by package customdiff.
// With EXAMPLE_RULES=off it leaves the rules out, to show what each one is for.
package main

import (
	"fmt"
	"os"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
)

func main() {
	provider := newProvider()
	if os.Getenv("EXAMPLE_RULES") == "off" {
		removeRules(provider)
	}
	if len(os.Args) == 2 && os.Args[1] == "audit" { // For the demo. A real provider audits itself in a test.
		for _, finding := range plantest.AuditProvider(provider, nil, nil) {
			fmt.Println(finding)
		}
		return
	}
	plugin.Serve(&plugin.ServeOpts{
		ProviderAddr:     "example.com/customdiff/example",
		GRPCProviderFunc: func() tfprotov5.ProviderServer { return customdiff.NewServer(provider) },
	})
}
