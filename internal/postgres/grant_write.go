package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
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
	var lasting lastingObjects
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		change, err := selectChange(ctx, r, from, to)
		if err != nil {
			return statement.Plan{}, err
		}
		home := change.home(r.Database())
		awaitStrays := func() ([]stray, error) { return nil, nil }
		server, err := r.Begin(ctx, home, change.lockName())
		if err != nil {
			return statement.Plan{}, err
		}
		if from != nil {
			awaitStrays = change.from.startStrays(ctx, r, from.ObjectIDs)
		}
		targets, err := change.readTargets(ctx, r)
		strays, errStrays := awaitStrays()
		if err = cmp.Or(err, errStrays); err != nil {
			return statement.Plan{}, err
		}
		var passedOver []securable
		if change.inSchema() && change.Creator == "" && change.listedNames() == nil {
			targets, passedOver = lasting.narrow(targets).withoutUntouchable()
		}
		// The other grants are read under the lock: a grant that is declared later is also applied later.
		others := others.duringApply(r)
		change.spare(others(change.Scope()))
		sent := sentGrants{server: server}
		if change, err = sent.keepWayIn(ctx, r, change, targets); err == nil {
			err = sent.add(change, targets)
		}
		if err != nil {
			return statement.Plan{}, err
		}
		for _, found := range strays {
			if err := sent.addStray(ctx, r, found, change.to, others); err != nil {
				return statement.Plan{}, err
			}
		}
		if r.Forecast() != nil && len(sent.statements) == 0 {
			return planGrantOnObjectsToCome(change, targets, schemaIsNew(r, change.Database, change.Schema), server), nil
		}
		if mayOnlyWarn(slices.Concat(sent.batches...), server) {
			r.BeforeCommit(func(ctx context.Context) error { return sent.check(ctx, r) })
		}
		r.OnFailure(explainPassedOn(strconv.Quote(change.Role), slices.Concat(sent.batches...), ", or apply drop_cascade = true to this grant, which then revokes them too"))
		plan := statement.InTransaction(home, sent.statements...)
		if len(plan.Steps) > 0 {
			plan.Steps[0].MayBeStale = r.Applying()
		}
		if to != nil {
			plan.OIDs, plan.Warnings = change.to.oids(targets), warnOfUntouchable(change, passedOver)
		}
		return plan, nil
	}
}

func warnOfUntouchable(change grantChange, passedOver []securable) []statement.Warning {
	passedOver = filter(passedOver, change.to.includes)
	if change.from != nil || len(passedOver) == 0 {
		return nil
	}
	slices.SortFunc(passedOver, securable.compare)
	names := make([]string, len(passedOver))
	for i, object := range passedOver {
		names[i] = object.String()
	}
	return []statement.Warning{{
		Summary: fmt.Sprintf("Grants on all %ss in %s.%s pass over an extension's", change.Type, change.Database, change.Schema),
		Detail:  "These belong to a superuser, for whom the admin cannot act: " + sqltext.SomeOf(names) + ".",
	}}
}

// lastingObjects has the objects that every attempt so far has seen. A grant on all objects fails if one is dropped
// meanwhile, so its retries leave out the newcomers, which may be as short-lived.
type lastingObjects map[int64]bool

func (l *lastingObjects) narrow(targets grantTargets) grantTargets {
	var ids []int64
	targets.objects = slices.Clone(targets.objects)
	for i, group := range targets.objects {
		if *l != nil {
			targets.objects[i] = group.only(func(j int) bool { return (*l)[group.IDs[j]] })
			targets.partial = true
		}
		ids = append(ids, targets.objects[i].IDs...)
	}
	*l = setOf(ids)
	return targets
}

func selectChange(ctx context.Context, r *executor.Reader, from, to *Grant) (change grantChange, err error) {
	if from != nil {
		if change.from, err = selectObjects(ctx, r, *from); err != nil {
			return change, err
		}
		change.Grant = change.from.Grant
	}
	if to != nil {
		if change.to, err = selectObjects(ctx, r, *to); err != nil {
			return change, err
		}
		change.Grant = change.to.Grant
	}
	return change, nil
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
	change.from.settle(targets.objects)
	change.to.settle(targets.objects)
	if targets.columns = columns; r.Forecast() != nil && change.Creator == "" {
		targets.objects = change.foreseenObjects(r.Forecast(), targets.objects, r.KnownServer())
	}
	return targets, cmp.Or(err, errColumns)
}
