package postgres

import (
	"context"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Subscription is a subscription. An empty Slot is the slot that is named after the subscription.
type Subscription struct {
	OID                         int64
	Database, Name, Owner, Slot string
	// ConnInfo is empty if the admin may not read it, or if an update should leave it.
	ConnInfo     string
	Publications []string
	Enabled      bool
	// Running says that its worker is alive. A worker that fails, as over a lost slot, exits at once and is started again.
	Running bool
}

func (s Subscription) object() statement.Object {
	return statement.Object{Kind: statement.Subscription, Database: s.Database, Name: s.Name}
}

// ReadSubscription returns the subscription with the database and name of like, or [pgerror.ErrNotFound].
func ReadSubscription(ctx context.Context, r *executor.Reader, like Subscription) (Subscription, error) {
	server, err := r.Server(ctx, r.Database())
	if err != nil {
		return Subscription{}, err
	}
	connInfo, oid := "NULL", "0"
	if server.Superuser || server.AtLeast(14) { // Before that, the column may not be public.
		oid = "s.oid::int8"
	}
	if server.Superuser {
		connInfo = "s.subconninfo"
	}
	subscriptions := catalog[Subscription]{
		Catalog: executor.Catalog[Subscription]{SQL: `
			SELECT s.subname AS key, ` + oid + ` AS oid, d.datname AS database, s.subname AS name, pg_get_userbyid(s.subowner) AS owner,
				s.subslotname AS slot, ` + connInfo + ` AS conninfo, s.subpublications AS publications, s.subenabled AS enabled,
				EXISTS (SELECT FROM pg_stat_subscription w JOIN pg_stat_activity a USING (pid) WHERE w.subname = s.subname AND a.datid = s.subdbid) AS running
			FROM pg_subscription s JOIN pg_database d ON d.oid = s.subdbid`},
		foresee: func(f *forecast.Forecast, _ forecast.Entry, s Subscription) (Subscription, bool) {
			s.Database, s.Owner = f.DatabaseName(s.Database), f.OwnerName(s.Owner)
			return s, true
		},
	}
	found, err := subscriptions.start(ctx, r, r.Database(), like.object())()
	return first(filter(found, func(s Subscription) bool { return s.Database == like.Database }), err, "subscription", like.Name)
}

// CreateSubscription makes a subscription, and with createSlot its slot on the publisher.
func CreateSubscription(want Subscription, createSlot bool) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		r.OnFailure(explainFailure(want.ConnInfo))
		server, err := r.Server(ctx, want.Database)
		plan := planSubscriptionCreate(want, createSlot)
		if createSlot && !server.Superuser {
			plan.Steps = slices.Insert(plan.Steps, 0, planSubscriptionTrial(want))
		}
		return plan, err
	}
}

// UpdateSubscription changes the connection, the publications and whether the subscription runs. Rows already copied stay.
func UpdateSubscription(want Subscription) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		r.OnFailure(explainFailure(want.ConnInfo))
		have, err := ReadSubscription(ctx, r, want)
		return planSubscriptionUpdate(have, want), err
	}
}

// DropSubscription removes a subscription, and with dropSlot its slot on the publisher. If the publisher or the slot is
// not there, the subscription goes all the same, and the result's Refusal says why the slot was left.
func DropSubscription(like Subscription, dropSlot bool) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		r.OnFailure(explainFailure(like.ConnInfo))
		have, err := ReadSubscription(ctx, r, like)
		have.ConnInfo = like.ConnInfo
		return planSubscriptionDrop(have, dropSlot), err
	}
}

func explainFailure(connInfo string) func(context.Context, *executor.Reader, error) error {
	return func(_ context.Context, _ *executor.Reader, err error) error { return WithoutPassword(connInfo, err) }
}
