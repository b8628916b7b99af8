package resource

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"golang.org/x/sync/errgroup"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
)

// concurrentReads is how many objects are read at once, so that their queries share round trips.
const concurrentReads = 64

// query returns the results of a list block, with warnings about what they lack.
func (s ListServer) query(ctx context.Context, req *tfprotov5.ListResourceRequest) (results []tfprotov5.ListResourceResult, warnings []*tfprotov5.Diagnostic, _ error) {
	identity, lister := s.Types[req.TypeName].listing()
	wanted, err := decodeFilters(s.Types[req.TypeName], req.Config)
	if err != nil {
		return nil, nil, err
	}
	found, err := lister.Find(ctx, sessionOf(s.Meta()), wanted.names["database"])
	if err != nil {
		return nil, nil, err
	}
	found = slices.DeleteFunc(found, func(l Listed) bool { return !wanted.keep(l, identity) })
	var (
		read   = make([]tfprotov5.ListResourceResult, len(found))
		object = s.Resources[req.TypeName].CoreConfigSchema().ImpliedType()
		group  errgroup.Group
	)
	group.SetLimit(concurrentReads)
	for i, l := range found {
		group.Go(func() (err error) {
			if l.Problem == "" {
				if read[i], err = s.importListed(ctx, req.TypeName, object, l); err != nil {
					found[i].Problem = err.Error()
				}
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	var leftOut []string
	for i, l := range found {
		if l.Problem != "" {
			leftOut = append(leftOut, "\n- "+strings.TrimPrefix(l.displayName(identity)+": "+l.Problem, ": "))
		} else {
			if read[i].DisplayName = l.displayName(identity); !req.IncludeResource {
				read[i].Resource = nil
			}
			results = append(results, read[i])
		}
	}
	warn := func(summary, detail string) {
		warnings = append(warnings, &tfprotov5.Diagnostic{Severity: tfprotov5.DiagnosticSeverityWarning, Summary: summary, Detail: detail})
	}
	if len(leftOut) > 0 {
		warn("The list of "+req.TypeName+" leaves some objects out", "These stay unmanaged:"+sqltext.SomeOf(leftOut))
	}
	if req.Limit > 0 && int64(len(results)) > req.Limit {
		warn("The list of "+req.TypeName+" is cut short", fmt.Sprintf("The server has %d, and the list block's limit is %d. Set a higher limit.", len(results), req.Limit))
		results = results[:req.Limit]
	}
	return results, warnings, nil
}

// keep reports whether l matches the filters. The entry for an unreadable database always matches, since its objects are not known.
func (f filters) keep(l Listed, identity Identity) bool {
	for key, want := range f.names {
		if name, known := l.Names[key]; known && name != want {
			return false
		}
	}
	return l.Names == nil || f.pattern.MatchString(l.displayName(identity))
}

func (l Listed) displayName(identity Identity) string {
	names := slices.DeleteFunc(attribute.Each(identity.Names, func(key string) string { return l.Names[key] }), func(name string) bool { return name == "" })
	return strings.Join(names, ".")
}

func (s ListServer) importListed(ctx context.Context, typeName string, object cty.Type, l Listed) (result tfprotov5.ListResourceResult, _ error) {
	identity, lister := s.Types[typeName].listing()
	given, err := encodeIdentity(identity, l)
	if err != nil {
		return result, err
	}
	imported, err := s.ImportResourceState(ctx, &tfprotov5.ImportResourceStateRequest{TypeName: typeName, Identity: given})
	if err != nil || len(imported.ImportedResources) == 0 {
		return result, errors.Join(err, firstError(imported.Diagnostics))
	}
	stub := imported.ImportedResources[0]
	read, err := s.ReadResource(ctx, &tfprotov5.ReadResourceRequest{TypeName: typeName, CurrentState: stub.State, CurrentIdentity: given, Private: stub.Private})
	if err != nil {
		return result, err
	}
	if err := firstError(read.Diagnostics); err != nil {
		return result, err
	}
	state, err := msgpack.Unmarshal(read.NewState.MsgPack, object)
	switch {
	case err != nil:
		return result, err
	case state.IsNull():
		return result, errors.New("an import does not find it: it has just been dropped, or its name is not in the Unicode form NFC, to which Terraform converts all text")
	case lister.Problem != nil:
		if problem := lister.Problem(state); problem != "" {
			return result, errors.New(problem)
		}
	}
	values := state.AsValueMap()
	for _, key := range lister.Apart {
		values[key] = cty.NullVal(values[key].Type())
	}
	encoded, err := msgpack.Marshal(cty.ObjectVal(values), object)
	return tfprotov5.ListResourceResult{Identity: given, Resource: &tfprotov5.DynamicValue{MsgPack: encoded}}, err
}

func firstError(diagnostics []*tfprotov5.Diagnostic) error {
	for _, d := range diagnostics {
		if d.Severity == tfprotov5.DiagnosticSeverityError {
			return errors.New(strings.Join(strings.Fields(d.Summary+": "+d.Detail), " "))
		}
	}
	return nil
}

func encodeIdentity(identity Identity, l Listed) (*tfprotov5.ResourceIdentityData, error) {
	values := map[string]cty.Value{}
	for _, key := range identity.Names {
		if values[key] = cty.StringVal(l.Names[key]); l.Names[key] == "" {
			values[key] = cty.NullVal(cty.String)
		}
	}
	for key := range identity.Lists {
		if values[key] = cty.NullVal(cty.List(cty.String)); len(l.Lists[key]) > 0 {
			values[key] = cty.ListVal(attribute.Each(l.Lists[key], cty.StringVal))
		}
	}
	object := cty.ObjectVal(values)
	encoded, err := msgpack.Marshal(object, object.Type())
	return &tfprotov5.ResourceIdentityData{IdentityData: &tfprotov5.DynamicValue{MsgPack: encoded}}, err
}
