package main

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/portable"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/provider/api"
)

// machineResource manages a machine that the API still returns once it is dead, with the status "gone".
func machineResource() *schema.Resource {
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name":   {Type: schema.TypeString, Required: true, ForceNew: true},
			"status": {Type: schema.TypeString, Computed: true},
		},
		CustomizeDiff: func(d *schema.ResourceDiff, _ any) error {
			return portable.RecreateIf(d, "status", "gone")
		},
		Create: createMachine,
		Read:   readMachine,
		Delete: deleteMachine,
	}
}

func createMachine(d *schema.ResourceData, meta any) error {
	machine, err := meta.(api.Client).Machines().Create(context.Background(), api.Machine{Name: d.Get("name").(string)})
	if err != nil {
		return err
	}
	d.SetId(machine.ID)
	return readMachine(d, meta)
}

func readMachine(d *schema.ResourceData, meta any) error {
	machine, err := meta.(api.Client).Machines().Get(context.Background(), d.Id())
	if errors.Is(err, api.ErrNotFound) {
		d.SetId("")
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(d.Set("name", machine.Name), d.Set("status", machine.Status))
}

// deleteMachine accepts "not found", since the rule replaces a machine that is already dead.
func deleteMachine(d *schema.ResourceData, meta any) error {
	if err := meta.(api.Client).Machines().Delete(context.Background(), d.Id()); !errors.Is(err, api.ErrNotFound) {
		return err
	}
	return nil
}
