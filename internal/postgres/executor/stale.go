package executor

import (
	"errors"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Between a write's read and its statements, another change can rename or replace an owner, a schema or a table. A failure
// that may come from that stands only if a new read leads to the same statements.

func mayBeStale(step statement.Step, err error) bool {
	if errors.Is(err, errOtherWay) {
		return false
	}
	return errors.Is(err, errTrialFailed) || pgerror.HasCode(err, pgerror.InsufficientPrivilege, pgerror.InvalidSchemaName, pgerror.UndefinedObject, pgerror.UndefinedTable, pgerror.UndefinedFunction) ||
		step.MayBeStale && (errors.Is(err, pgerror.ErrNotFound) || pgerror.HasCode(err, pgerror.DependentObjectsStillExist))
}

// sameWork leaves secrets out, because each plan salts a password anew.
func sameWork(a, b statement.Step) bool {
	return a.Database == b.Database && slices.EqualFunc(a.Statements, b.Statements, func(a, b statement.Statement) bool {
		return a.String() == b.String() && slices.Equal(a.Rights, b.Rights)
	})
}

// standing returns a stale failure as the write's final error, in a form that keeps a missing database from being taken for the write's own object.
func standing(staleFailure error) error {
	if errors.Is(staleFailure, pgerror.ErrNotFound) {
		return errors.New(staleFailure.Error())
	}
	return staleFailure
}

// withRightsOf returns the steps with the rights that a newer plan gives the same statements.
func withRightsOf(newer statement.Plan, steps []statement.Step) []statement.Step {
	rights := map[string][]string{}
	for _, s := range newer.Statements() {
		rights[s.SQL] = s.Rights
	}
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i].Statements = slices.Clone(steps[i].Statements)
		for j, s := range steps[i].Statements {
			if now, found := rights[s.SQL]; found {
				steps[i].Statements[j].Rights = now
			}
		}
	}
	return steps
}
