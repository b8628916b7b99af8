package postgres

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// The values of OnGap, which say what a new subscription does about the changes that the replaced subscription has missed.
const (
	GapRecopy = "recopy"
	GapAccept = "accept"
)

// SubscriptionChange is what a subscription should be. Options has only the managed options.
type SubscriptionChange struct {
	Subscription
	CreateSlot, CopyData bool
	OnGap                string
	// SendConnInfo and Refresh are for an update. Refresh fetches the list of tables even if that seems to be the same.
	SendConnInfo, Refresh bool
}

// CreateSubscription makes a subscription. With OnGap set, it takes the place of a subscription that is being replaced or whose slot is dead.
func CreateSubscription(want SubscriptionChange, predecessors ...Predecessor) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		r.OnFailure(explainFailure(want.ConnInfo))
		c := subscriptionCreation{want: want, previewing: r.Previewing()}
		if len(predecessors) > 0 && predecessors[0].Subscription.Database == want.Database {
			c.old, c.oldSlotToDrop = new(predecessors[0].Subscription), predecessors[0].SlotToDrop
		}
		have, err := optional(ReadSubscriptionHealth(ctx, r, want.Subscription))
		if err != nil {
			return statement.Plan{}, err
		}
		c.server, c.publisher = r.KnownServer(), AskPublisher(ctx, r, want.Subscription)
		if err := c.handleExisting(have); err != nil {
			return statement.Plan{}, err
		}
		if c.old != nil {
			c.want.Options = maps.Clone(c.old.Options)
			maps.Copy(c.want.Options, want.Options)
		}
		if c.replacesWithOnGap() && (!c.takesOver || c.old.Detached) {
			r.OnFailure(func(ctx context.Context, r *executor.Reader, err error) error {
				if err = explainFailure(want.ConnInfo)(ctx, r, err); c.oldSlotToDrop != "" && c.oldSlotToDrop != want.slotName() {
					err = fmt.Errorf("%w; no later apply knows of the old slot %q, so drop it on the publisher if it is still there", err, c.oldSlotToDrop)
				}
				return notReplaced(true, err)
			})
		}
		if c.recopies() {
			c.old.Publisher = &c.publisher
			if c.tables, err = readTablesForRecopy(ctx, r, want.Subscription, c.old.Name, &c.publisher); err != nil {
				return statement.Plan{}, err
			}
		}
		return c.plan()
	}
}

// UpdateSubscription changes a subscription in place. Rows already copied stay.
func UpdateSubscription(want SubscriptionChange) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		r.OnFailure(explainFailure(want.ConnInfo))
		have, err := ReadSubscriptionHealth(ctx, r, want.Subscription)
		if err != nil {
			return statement.Plan{}, err
		}
		want := want
		if want.Enabled && !want.Refresh {
			have.Publisher = new(AskPublisher(ctx, r, want.Subscription))
			added, removed := have.TableChanges()
			lacking, err := LackingTables(ctx, r, want.Database, added)
			if want.Refresh = len(added)+len(removed) > 0 && len(lacking) == 0; err != nil {
				return statement.Plan{}, err
			}
		}
		return planSubscriptionUpdate(have.Subscription, want, r.KnownServer())
	}
}

// DropSubscription removes a subscription, and with dropSlot its slot on the publisher. If the publisher or the slot is
// not there, the subscription goes all the same, and the result's Refusal says why the slot was left.
func DropSubscription(like Subscription, dropSlot bool) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		r.OnFailure(explainFailure(like.ConnInfo))
		have, err := ReadSubscription(ctx, r, like)
		have.ConnInfo = like.ConnInfo
		plan := planSubscriptionDrop(have, dropSlot && !have.Detached)
		if dropSlot && have.Detached {
			plan.Warnings = []statement.Warning{{Summary: "The subscription has been detached from its slot, which is not dropped", Detail: fmt.Sprintf(
				"If slot %q is still on the publisher, drop it there, or it will hold WAL for ever.", like.slotName())}}
		}
		return plan, err
	}
}

// DetachSubscription is the first half of a replacement under OnGap. The old subscription stays, renamed to its successor's name and
// unable to resume, until the transaction that creates the successor drops it. So wherever the apply stops, the server still shows which
// tables have missed changes.
func DetachSubscription(like Subscription, dropSlot bool, successor Subscription) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		if cmp.Or(successor.Database, r.Database()) != like.Database { // Another database's tables have no gap.
			return DropSubscription(like, dropSlot)(ctx, r)
		}
		r.OnFailure(explainFailure(like.ConnInfo))
		have, err := ReadSubscription(ctx, r, like)
		if err != nil || !dropSlot {
			return statement.Plan{Steps: []statement.Step{planDetachment(have, successor.Name)}}, err
		}
		have.ConnInfo, have.Slot = cmp.Or(have.ConnInfo, like.ConnInfo), cmp.Or(have.Slot, like.slotName())
		publisher := AskPublisher(ctx, r, have)
		steps := []statement.Step{planDetachment(have, successor.Name)}
		if publisher.Unreachable == nil { // Otherwise the create drops the slot: see [Predecessor.SlotToDrop].
			steps = append(steps, publisher.planSlotDrop(have.Slot))
		}
		return statement.Plan{Steps: steps}, nil
	}
}

// SubscriptionPredecessor reads a subscription that is about to be replaced. Its successor keeps the options that are not managed.
func SubscriptionPredecessor(ctx context.Context, r *executor.Reader, like Subscription, ownsSlot bool, managed []string) (Predecessor, error) {
	old, err := ReadSubscriptionHealth(ctx, r, like)
	old.Options = maps.Clone(old.Options)
	for _, name := range managed {
		delete(old.Options, name)
	}
	predecessor := Predecessor{Subscription: old}
	if err == nil && ownsSlot && AskPublisher(ctx, r, old.Subscription).Unreachable != nil {
		predecessor.SlotToDrop = cmp.Or(old.Slot, like.slotName())
	}
	return predecessor, err
}

func explainFailure(connInfo string) func(context.Context, *executor.Reader, error) error {
	return func(_ context.Context, _ *executor.Reader, err error) error {
		switch clean := WithoutPassword(connInfo, err); {
		case pgerror.HasCode(err, pgerror.PasswordRequired):
			return fmt.Errorf("%w; an admin that is no superuser needs a password in conninfo, which the publisher must check", clean)
		case pgerror.HasCode(err, pgerror.UndefinedTable):
			return fmt.Errorf("%w; create each published table on the subscriber first", clean)
		default:
			return clean
		}
	}
}
