package toolkit

import (
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
)

// port is the claim of a service to a port of a host.
type port struct {
	host, service string
	number        int
}

func (p port) Scope() string      { return p.host }
func (port) Conflict(port) string { return "" }

func service() *schema.Resource {
	ports := customdiff.From(func(_ context.Context, v *customdiff.Values, _ any) ([]port, error) {
		get := func(key string) string { return customdiff.Get[string](v, customdiff.Planned(key)) }
		return []port{{get("host"), get("name"), customdiff.Get[int](v, customdiff.Planned("port"))}}, nil
	})
	return resource(fields{"name": text(), "host": text(), "port": number()}, customdiff.Claim("port", ports))
}

func TestClaimedDuringAnApplyUnderTerraform(t *testing.T) {
	t.Parallel()
	var remote journal
	record := func(verb string) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
		return func(ctx context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId(d.Get("name").(string))
			remote.add("%s %s %v", verb, d.Id(), customdiff.Claimed[port](ctx, "h"))
			return nil
		}
	}
	resources := func() map[string]*schema.Resource {
		r := service()
		r.CreateContext, r.UpdateContext, r.DeleteContext = record("create"), record("update"), record("delete")
		return map[string]*schema.Resource{"toy_service": r}
	}
	const web = `
resource "toy_service" "web" {
  name = "web"
  host = "h"
  port = %d
}`
	const mail = `
resource "toy_service" "mail" {
  name = "mail"
  host = toy_service.web.host
  port = %d
  lifecycle { create_before_destroy = true }
}`
	underTerraform(t, resources,
		remote.step(fmt.Sprintf(web+mail, 80, 25), "toy_service.mail create, toy_service.web create", "create mail [{h web 80} {h mail 25}], create web [{h web 80}]"),
		// The apply does not plan the unchanged resource again.
		remote.step(fmt.Sprintf(web+mail, 80, 26), "toy_service.mail update", "update mail [{h mail 26}]"),
		remote.step(fmt.Sprintf(web, 81), "toy_service.mail delete, toy_service.web update", "delete mail [{h web 81}], update web [{h web 81}]"),
	)
}
