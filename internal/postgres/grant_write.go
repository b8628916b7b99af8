package postgres

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// OtherGrants returns the configuration's grants that share a scope with a grant. What they give is never revoked.
type OtherGrants func(scope string) []Grant

// duringApply returns no grants in a preview. A plan knows the unchanged grants too, which the apply does not.
func (others OtherGrants) duringApply(r *executor.Reader) OtherGrants {
	if r.Previewing() {
		return func(string) []Grant { return nil }
	}
	return others
}

// ChangeGrant sends the difference between two grants in one transaction, so access that both give never lapses. from
// is nil for a new grant, and to for a grant that is removed. Objects of from that are gone do not matter.
func ChangeGrant(from, to *Grant, others OtherGrants) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		change, err := selectChange(ctx, r, from, to)
		if err != nil {
			return statement.Plan{}, err
		}
		home := change.home(r.Database())
		server, err := r.Begin(ctx, home, change.lockName())
		if err != nil {
			return statement.Plan{}, err
		}
		targets, err := change.readTargets(ctx, r)
		if err != nil {
			return statement.Plan{}, err
		}
		// The other grants are read under the lock: a grant that is declared later is also applied later.
		change.spare(others.duringApply(r)(change.Scope()))
		batches := change.batches(targets.objects, server.Major)
		statements, err := planGrantChange(change, targets, batches, server)
		if mayOnlyWarn(batches, server) {
			r.BeforeCommit(func(ctx context.Context) error {
				after, err := change.readTargets(ctx, r)
				if pgerror.HasCode(err, pgerror.UndefinedTable, pgerror.UndefinedFunction) {
					return errors.Join(pgerror.ErrRaced, err)
				}
				return cmp.Or(err, checkApplied(batches, change.batches(after.objects, server.Major)))
			})
		}
		if r.Forecast() != nil && len(statements) == 0 && err == nil {
			return planGrantOnObjectsToCome(change, targets, schemaIsNew(r, change.Database, change.Schema), server), nil
		}
		return statement.InTransaction(home, statements...), err
	}
}

func selectChange(ctx context.Context, r *executor.Reader, from, to *Grant) (change grantChange, err error) {
	if from != nil {
		change.Grant = *from
		if change.from, err = selectObjects(ctx, r, *from); err != nil {
			return change, err
		}
	}
	if to != nil {
		change.Grant = *to
		change.to, err = selectObjects(ctx, r, *to)
	}
	return change, err
}

// readTargets reads the objects of both grants and, for tables, the columns that have privileges of their own.
func (change grantChange) readTargets(ctx context.Context, r *executor.Reader) (grantTargets, error) {
	names := change.listedNames()
	awaitTargets := startGrantTargets(ctx, r, change.Grant, names)
	var (
		columns    []securables
		errColumns error
	)
	if change.Type == acl.OnTable && change.Creator == "" {
		columns, errColumns = schemaContents(acl.OnColumn, "o.acl IS NOT NULL", names).start(ctx, r, change.Database, schemaObject(change.Database, change.Schema))()
	}
	targets, err := awaitTargets()
	if targets.columns = columns; r.Forecast() != nil && change.Creator == "" {
		targets.objects = change.foreseenObjects(r.Forecast(), targets.objects, r.KnownServer())
	}
	return targets, cmp.Or(err, errColumns)
}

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
					objects = append(objects, securables{group.Kind, owner, group.ACL.WithOwner(group.Owner, owner), group.Names[i : i+1], group.Details[i : i+1]})
				}
			}
		}
		for _, entry := range f.Created(function) {
			objects = append(objects, newSecurable(securable{acl.OnFunction, entry.Name, entry.Arguments}, withOwner(entry, server).Owner, server.Major))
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
