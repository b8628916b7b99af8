package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// The plan rules that need nothing but the SDK.

func whenPrior(key string, holds func(string) bool, replace bool) []schema.CustomizeDiffFunc {
	return []schema.CustomizeDiffFunc{func(_ context.Context, d *schema.ResourceDiff, _ any) error {
		if d.Id() == "" || !holds(values{d.Get}.text(key)) {
			return nil
		}
		if err := d.SetNewComputed(key); err != nil || !replace {
			return err
		}
		return d.ForceNew(key)
	}}
}

func replaceWhen(key, status string) []schema.CustomizeDiffFunc {
	return whenPrior(key, func(prior string) bool { return prior == status }, true)
}

func repairDrift() []schema.CustomizeDiffFunc {
	return whenPrior("drift", func(prior string) bool { return prior != "" }, false)
}
