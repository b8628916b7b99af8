// Command terraform-provider-postgresql serves the provider to Terraform or OpenTofu.
package main

import (
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider"
)

// version is set by the linker in a release.
var version = "dev"

func main() {
	attach := flag.Bool("debug", false, "run for a debugger, and print how to attach Terraform")
	printVersion := flag.Bool("version", false, "print the version and exit")
	flag.Parse()
	if *printVersion {
		fmt.Println(version)
		return
	}
	skipUnreadLogs()
	// A run is short and its heap small, so the default spends much of the time collecting.
	debug.SetGCPercent(400)
	plugin.Serve(&plugin.ServeOpts{
		ProviderAddr:     provider.Address,
		Debug:            *attach,
		GRPCProviderFunc: provider.NewServer,
	})
}

// skipUnreadLogs turns logging off unless the user has asked for any. Left alone, the SDK writes a dozen trace lines for
// each call, which Terraform parses and throws away.
func skipUnreadLogs() {
	if slices.ContainsFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "TF_LOG") }) {
		return
	}
	for _, name := range []string{"TF_LOG_SDK", "TF_LOG_PROVIDER_POSTGRESQL"} {
		_ = os.Setenv(name, "off") // At worst the logs stay on.
	}
}
