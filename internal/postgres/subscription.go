package postgres

import (
	"cmp"
	"context"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Subscription is a subscription. An empty Slot is the slot that is named after the subscription, unless Detached is set.
type Subscription struct {
	OID                         int64
	Database, Name, Owner, Slot string
	// Detached says that the subscription has slot_name = NONE, and so cannot be enabled.
	Detached bool
	// ConnInfo is empty if the admin may not read it.
	ConnInfo     string
	Publications []string
	Enabled      bool
	Options      SubscriptionOptions
	Worker       Worker
}

// Worker describes a subscription's apply worker. A worker that fails exits at once, and is started again a few seconds later.
type Worker struct {
	Exists bool
	// Streaming says that the worker has heard from the publisher. Receiving adds that the last message is under a minute old, and that
	// the worker is not waiting for a lock.
	Streaming, Receiving bool
	// Seconds is the worker's age, or nil if the admin may not see the age.
	Seconds *float64
	// ApplyErrors and CopyErrors are counted by PostgreSQL 15 and later.
	ApplyErrors, CopyErrors int
}

func (s Subscription) object() statement.Object {
	return statement.Object{Kind: statement.Subscription, Database: s.Database, Name: s.Name}
}

func (s Subscription) slotName() string { return cmp.Or(s.Slot, s.Name) }

func subscriptionsSQL(server statement.Server) string {
	connInfo, oid, errorCounts := "NULL", "0", ""
	if server.Superuser || server.AtLeast(14) { // Before PostgreSQL 14, the oid column may not be public.
		oid = "s.oid::int8"
	}
	if server.Superuser {
		connInfo = "s.subconninfo"
	}
	if server.AtLeast(15) {
		errorCounts = `, (pg_stat_get_subscription_stats(s.oid)).apply_error_count AS applyerrors, (pg_stat_get_subscription_stats(s.oid)).sync_error_count AS copyerrors`
	}
	return `
		SELECT s.subname AS key, ` + oid + ` AS oid, d.datname AS database, s.subname AS name, pg_get_userbyid(s.subowner) AS owner,
			s.subslotname AS slot, s.subslotname IS NULL AS detached, ` + connInfo + ` AS conninfo, s.subpublications AS publications,
			s.subenabled AS enabled, ` + subscriptionOptionsSQL(server) + ` AS options,
			(SELECT to_json(worker) FROM (
				SELECT count(*) > 0 AS exists, bool_or(w.received_lsn IS NOT NULL) AS streaming,
					bool_or(w.received_lsn IS NOT NULL AND w.last_msg_receipt_time > now() - interval '1 min' AND a.wait_event_type IS DISTINCT FROM 'Lock') AS receiving,
					extract(epoch FROM clock_timestamp() - min(a.backend_start)) AS seconds` + errorCounts + `
				FROM pg_stat_subscription w JOIN pg_stat_activity a USING (pid)
				WHERE w.subname = s.subname AND a.datid = s.subdbid AND w.relid IS NULL) worker) AS worker
		FROM pg_subscription s JOIN pg_database d ON d.oid = s.subdbid`
}

// ReadSubscription returns the subscription with the database and name of like, or [pgerror.ErrNotFound].
func ReadSubscription(ctx context.Context, r *executor.Reader, like Subscription) (Subscription, error) {
	server, err := r.Server(ctx, r.Database())
	if err != nil {
		return Subscription{}, err
	}
	subscriptions := catalog[Subscription]{
		Catalog: executor.Catalog[Subscription]{SQL: subscriptionsSQL(server)},
		foresee: func(f *forecast.Forecast, _ forecast.Entry, s Subscription) (Subscription, bool) {
			s.Database, s.Owner = f.DatabaseName(s.Database), f.OwnerName(s.Owner)
			return s, true
		},
	}
	found, err := subscriptions.start(ctx, r, r.Database(), like.object())()
	return first(filter(found, func(s Subscription) bool { return s.Database == like.Database }), err, "subscription", like.Name)
}

// youngWorker is the age in seconds under which a worker may have just restarted, and be about to fail again.
const youngWorker = 0.5

// recheckNewWorker reads a young worker again after a pause. If the worker is still young, it has failed and restarted, and counts as absent.
func recheckNewWorker(ctx context.Context, r *executor.Reader, s Subscription) (Worker, error) {
	isYoung := func(w Worker) bool { return w.Seconds != nil && *w.Seconds < youngWorker }
	if !isYoung(s.Worker) {
		return s.Worker, nil
	}
	executor.Pause(ctx, youngWorker)
	rows, err := r.StartShared(ctx, r.Database(), executor.AsJSON(statement.Select(
		subscriptionsSQL(r.KnownServer())+" WHERE d.datname = $1 AND s.subname = $2", s.Database, s.Name)))()
	if err != nil {
		return Worker{}, err
	}
	again, err := executor.Decode[Subscription](rows)
	if s, err = first(again, err, "subscription", s.Name); isYoung(s.Worker) {
		return Worker{ApplyErrors: s.Worker.ApplyErrors, CopyErrors: s.Worker.CopyErrors}, nil
	}
	return s.Worker, err
}
