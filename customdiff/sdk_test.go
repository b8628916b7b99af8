package customdiff_test

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
)

// The SDK's names, with the SDK's signatures.
type vocabulary struct {
	All, Sequence    func(...rule) rule
	If               func(sdk.ResourceConditionFunc, rule) rule
	IfValue          func(string, sdk.ValueConditionFunc, rule) rule
	IfValueChange    func(string, sdk.ValueChangeConditionFunc, rule) rule
	ComputedIf       func(string, sdk.ResourceConditionFunc) rule
	ForceNewIf       func(string, sdk.ResourceConditionFunc) rule
	ForceNewIfChange func(string, sdk.ValueChangeConditionFunc) rule
	ValidateChange   func(string, sdk.ValueChangeValidationFunc) rule
	ValidateValue    func(string, sdk.ValueValidationFunc) rule
}

func (v vocabulary) rules() rule {
	big := func(_ context.Context, d *schema.ResourceDiff, _ any) bool { return d.Get("size").(int) > 2 }
	shrinks := func(_ context.Context, before, after, _ any) bool { return after.(int) < before.(int) }
	is := func(n int) customdiff.ValueConditionFunc {
		return func(_ context.Context, size, _ any) bool { return size == n }
	}
	fail := v.ValidateValue("size", func(_ context.Context, size, _ any) error { return fmt.Errorf("size %d", size) })
	failChange := v.ValidateChange("size", func(_ context.Context, before, after, _ any) error { return fmt.Errorf("%d to %d", before, after) })
	return v.All(
		v.ComputedIf("status", big), v.ComputedIf("typo", big), v.ForceNewIf("name", big), v.ForceNewIfChange("size", shrinks),
		v.IfValue("size", is(4), v.All(fail, failChange)), v.IfValue("size", is(5), v.Sequence(fail, failChange)),
		v.If(big, v.IfValueChange("size", shrinks, failChange)),
	)
}

func TestSameBehaviourAsTheSDK(t *testing.T) {
	theirs := vocabulary{sdk.All, sdk.Sequence, sdk.If, sdk.IfValue, sdk.IfValueChange, sdk.ComputedIf, sdk.ForceNewIf, sdk.ForceNewIfChange, sdk.ValidateChange, sdk.ValidateValue}
	ours := vocabulary{
		customdiff.All, customdiff.Sequence, customdiff.If, customdiff.IfValue, customdiff.IfValueChange, customdiff.ComputedIf,
		customdiff.ForceNewIf, customdiff.ForceNewIfChange, customdiff.ValidateChange, customdiff.ValidateValue,
	}
	for pair := range 49 {
		plan := func(v vocabulary) (map[string]*terraform.ResourceAttrDiff, string) {
			state := &terraform.InstanceState{ID: "a", Attributes: map[string]string{"status": "ok", "size": strconv.Itoa(pair / 7)}}
			r := &schema.Resource{Schema: wide(), CustomizeDiff: v.rules()}
			diff, err := r.SimpleDiff(context.Background(), state, terraform.NewResourceConfigRaw(V{"size": pair % 7, "name": "n"}), nil)
			if err != nil {
				return nil, err.Error()
			}
			return diff.Attributes, ""
		}
		want, wantErr := plan(theirs)
		got, gotErr := plan(ours)
		if diff := gocmp.Diff(want, got); diff != "" || gotErr != wantErr {
			t.Errorf("size %d to %d: error %q, want %q\n%s", pair/7, pair%7, gotErr, wantErr, diff)
		}
	}
}

func TestImportsNothingOfTheProvider(t *testing.T) {
	const module = "github.com/terraformproviderpostgresql/terraform-provider-postgresql/"
	listed, err := exec.CommandContext(context.Background(), "go", "list", "-deps", "./...").Output()
	if err != nil || !strings.Contains(string(listed), module+"customdiff/portable") {
		t.Fatalf("go list: %v\n%s", err, listed)
	}
	if found := regexp.MustCompile(module+`(provider|internal).*|.*(jackc|aws|Azure|cloud\.google).*`).FindAll(listed, -1); found != nil {
		t.Errorf("the toolkit imports %s", found)
	}
}
