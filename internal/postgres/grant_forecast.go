package postgres

import (
	"cmp"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// foreseenObjects follows the functions that earlier statements create and drop. It assumes that something else in the same
// apply creates a listed object that is still missing.
func (change grantChange) foreseenObjects(f *forecast.Forecast, stored []securables, server statement.Server) []securables {
	objects := slices.Clone(stored)
	if change.Type.IsRoutine() {
		objects = nil
		function := statement.Object{Kind: statement.Function, Database: change.Database, Schema: change.Schema}
		for _, group := range stored {
			for i := range group.Names {
				function.Name, function.Arguments = group.Names[i], group.Details[i]
				if entry := f.Find(function); entry.Stored != "" {
					owner := cmp.Or(entry.Owner, group.Owner)
					objects = append(objects, securables{
						Kind: group.Kind, Owner: owner, ACL: group.ACL.WithOwner(group.Owner, owner), Names: group.Names[i : i+1], Details: group.Details[i : i+1],
					})
				}
			}
		}
		for _, entry := range f.Created(function) {
			objects = append(objects, foreseenSecurable(acl.OnFunction, entry, server))
		}
	}
	if change.to != nil {
		for _, spelling := range change.to.missing(objects) {
			objects = append(objects, newSecurable(change.to.assumedObject(spelling), server.Login, server.Major))
		}
	}
	return objects
}

// assumedObject returns the object that one of the selection's spellings would name.
func (s *selection) assumedObject(spelling string) securable {
	object := securable{kind: s.Type}
	for name, listed := range s.listed {
		if listed == spelling && (object.name == "" || name.detail != "") {
			object.name, object.detail = name.name, name.detail
		}
	}
	if s.Type.IsRoutine() {
		types, signed := strings.CutPrefix(object.detail, "(")
		if object.detail = strings.TrimSuffix(types, ")"); !signed {
			object.detail = sqltext.Unknown
		}
	}
	return object
}
