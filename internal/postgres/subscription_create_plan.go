package postgres

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// CREATE SUBSCRIPTION can create a slot only outside a transaction. There the statement cannot be hidden from the server's log, cannot
// commit together with TRUNCATE, and waits for itself if the publisher is the same server. So the provider creates the slot, and leaves
// the slot to CREATE SUBSCRIPTION only if the provider cannot reach the publisher.

// subscriptionCreation is all that the create of a subscription is planned from.
type subscriptionCreation struct {
	want      SubscriptionChange
	server    statement.Server
	publisher Publisher
	// previewing says that the delete of a replacement has not run yet.
	previewing bool
	// old is the subscription that is being replaced, if any. takesOver says that the create found old on the server, and no delete ran first.
	old       *SubscriptionHealth
	takesOver bool
	// oldSlotToDrop is the old subscription's slot, if that is still to be dropped.
	oldSlotToDrop string
	// tables has every table of the database, and is read only for a recopy.
	tables []subscriberTable
}

// handleExisting decides about a subscription that has the wanted name already.
func (c *subscriptionCreation) handleExisting(have *SubscriptionHealth) error {
	if have == nil || c.want.OnGap == "" { // The delete has dropped the old slot, or has reported that it could not.
		c.oldSlotToDrop = ""
	} else if slot := c.publisher.Slot; have.Detached && c.want.CreateSlot && c.oldSlotToDrop == "" && slot != nil && !slot.Active {
		c.oldSlotToDrop = slot.Name // An earlier apply has detached the subscription from the slot, and then failed.
	}
	switch {
	case have == nil, c.old != nil && (c.previewing || have.Detached && c.want.OnGap != ""):
		return nil
	case c.old == nil && c.want.OnGap != "" && (have.Detached || have.slotName() == c.want.slotName() && c.publisher.HasDeadSlot()):
		c.old, c.takesOver = have, true
		return nil
	case have.Detached:
		return fmt.Errorf(`subscription %q exists but has no slot, as after a replacement that did not finish, and its tables may lack rows; `+
			`set on_gap to "recopy" or "accept"`, have.Name)
	}
	return pgerror.Exists("subscription", have.Name)
}

func (c *subscriptionCreation) replacesWithOnGap() bool { return c.old != nil && c.want.OnGap != "" }

func (c *subscriptionCreation) recopies() bool {
	return c.replacesWithOnGap() && c.want.OnGap == GapRecopy
}

func (c *subscriptionCreation) plan() (plan statement.Plan, err error) {
	options, err := c.want.Options.changesFrom(nil, c.server)
	if err != nil {
		return plan, err
	}
	var dropOld, truncate []statement.Statement
	if c.replacesWithOnGap() {
		c.want.CopyData = c.recopies()
		dropOld = append(dropOld, statement.New("DROP SUBSCRIPTION IF EXISTS "+sqltext.Identifier(c.want.Name), c.old.Owner))
	}
	if plan.Adopts = c.takesOver; c.takesOver && !c.old.Detached {
		plan.Steps = append(plan.Steps, planDetachment(c.old.Subscription, c.old.Name))
	}
	if c.recopies() {
		if missing := c.publisher.MissingPublications; len(missing) > 0 && !c.previewing {
			return plan, fmt.Errorf("publication %q does not exist on the publisher, so no table has been emptied", missing[0])
		}
		if unreadable := c.publisher.Unreadable(); len(unreadable) > 0 && !c.previewing {
			return plan, fmt.Errorf("the role in conninfo may not read %s on the publisher, so no table has been emptied; grant it SELECT there", sqltext.SomeOf(unreadable))
		}
		if truncate, err = planTruncation(c.tables, c.old.TablesToRecopy()); err != nil {
			return plan, err
		}
	}
	bySubscriber := c.want.CreateSlot && c.publisher.Unreachable != nil
	if bySubscriber || len(truncate) > 0 && !c.publisher.ListsTables {
		plan.Steps = append(plan.Steps, c.trial(dropOld))
	}
	if c.oldSlotToDrop != "" {
		plan.Steps = append(plan.Steps, c.planOldSlotDrop()...)
	}
	if plan.Warnings = c.warnOfUncopiedTables(); c.replacesWithOnGap() && !c.want.CreateSlot && c.publisher.Unreachable != nil {
		plan.Warnings = append(plan.Warnings, statement.Warning{Summary: "Subscription " + c.want.Name + " needs a slot that the provider cannot check", Detail: fmt.Sprintf(
			"The publisher cannot be reached from here. If slot %q is lost or missing there, create it again: until then nothing is copied or replicated.", c.want.slotName())})
	}
	var steps []statement.Step
	if bySubscriber {
		steps, err = c.planWithServerCreatedSlot(options, dropOld, truncate)
	} else {
		steps, err = c.planWithProviderCreatedSlot(options, dropOld, truncate)
	}
	plan.Steps = append(plan.Steps, steps...)
	return plan, err
}

// planOldSlotDrop drops the old subscription's slot. If the provider cannot reach the publisher, the subscriber must drop the slot, which
// only DROP SUBSCRIPTION does.
func (c *subscriptionCreation) planOldSlotDrop() []statement.Step {
	sameName := c.oldSlotToDrop == c.want.slotName()
	if sameName && !c.want.CreateSlot { // The new subscription keeps using the slot.
		return nil
	}
	if c.publisher.Unreachable == nil {
		if sameName {
			c.publisher.Slot = nil
		}
		return []statement.Step{c.publisher.planSlotDrop(c.oldSlotToDrop)}
	}
	old := c.old.Subscription
	old.Name, old.Slot = c.want.Name, c.oldSlotToDrop
	attach := statement.New(alterSubscription(old.Name)+" SET (slot_name = "+sqltext.Literal(old.Slot)+")", old.Owner)
	drop := planSubscriptionDrop(old, true).Steps[0]
	drop.Continues, drop.Undo = true, []statement.Step{planDetachment(old, old.Name)}
	return append(statement.InTransaction(old.Database, attach).Steps, drop)
}

// warnOfUncopiedTables warns of newly published tables under on_gap = "accept", since PostgreSQL copies all of a new subscription's tables or none.
func (c *subscriptionCreation) warnOfUncopiedTables() []statement.Warning {
	if !c.replacesWithOnGap() || c.recopies() {
		return nil
	}
	added, _ := SubscriptionHealth{Tables: c.old.Tables, Publisher: &c.publisher}.TableChanges()
	if len(added) == 0 {
		return nil
	}
	return []statement.Warning{{Summary: "Subscription " + c.want.Name + " has not copied its new tables", Detail: `Under on_gap = "accept" no table is copied, so the rows that ` +
		sqltext.Join(added, ", ", Table.String) + ` had before now are missing. Copy them yourself, or replace the subscription with on_gap = "recopy".`}}
}

// subscribe returns the statements that create the subscription inside a transaction. The server logs a warning together with its
// statement, including the password. So the settings that would raise a warning follow in separate statements: a missing publication, and
// origin = none.
func (c *subscriptionCreation) subscribe(options []string) []statement.Statement {
	alter, quiet := alterSubscription(c.want.Name), *c
	var after []statement.Statement
	if i := slices.Index(options, "origin = 'none'"); i >= 0 {
		after, options = append(after, statement.New(alter+" SET ("+options[i]+")")), slices.Delete(slices.Clone(options), i, i+1)
	}
	quiet.want.Publications = filter(c.want.Publications, func(name string) bool { return !slices.Contains(c.publisher.MissingPublications, name) })
	switch {
	case c.previewing, len(c.publisher.MissingPublications) == 0:
		quiet.want.Publications = c.want.Publications
	case len(quiet.want.Publications) > 0:
		after = append(after, statement.New(alter+" SET PUBLICATION "+sqltext.Identifiers(c.want.Publications)+" WITH (refresh = false)"))
	default:
		quiet.want.Publications, quiet.want.ConnInfo, quiet.want.CopyData = c.want.Publications, "password=none", false
		unconnected := quiet.create(false, false, append(slices.Clip(options), "connect = false"))
		unconnected.Masked, unconnected.Secrets, unconnected.Unlogged = "", nil, false
		if after = append(after, withConnInfo(alter, c.want.ConnInfo, "")); c.want.Enabled {
			after = append(after, statement.New(alter+" ENABLE"))
		}
		return append([]statement.Statement{unconnected.With(c.want.object().Created(""))}, after...)
	}
	return append([]statement.Statement{quiet.create(false, c.want.Enabled, options).With(c.want.object().Created(""))}, after...)
}

func (c *subscriptionCreation) create(createSlot, enabled bool, options []string) statement.Statement {
	options = slices.Concat([]string{"create_slot = " + strconv.FormatBool(createSlot), "enabled = " + strconv.FormatBool(enabled)}, options)
	if c.want.Slot != "" {
		options = append(options, "slot_name = "+sqltext.Literal(c.want.Slot))
	}
	if !c.want.CopyData {
		options = append(options, "copy_data = false")
	}
	return withConnInfo("CREATE SUBSCRIPTION "+sqltext.Identifier(c.want.Name), c.want.ConnInfo,
		" PUBLICATION "+sqltext.Identifiers(c.want.Publications)+" WITH ("+strings.Join(options, ", ")+")")
}

// trial runs the create in a transaction that is rolled back, so that most errors occur while the connection string can be
// kept out of the log. It also finds the tables that a recopy would empty and not fill again.
func (c *subscriptionCreation) trial(dropOld []statement.Statement) statement.Step {
	var emptied []string
	if c.recopies() {
		for _, t := range c.old.TablesToRecopy() {
			emptied = append(emptied, t.sql())
		}
	}
	return statement.Step{
		Database: c.want.Database, Statements: append(slices.Clip(dropOld), c.create(false, false, nil)),
		Trial: &statement.Obstacles{
			Query: statement.Select(`SELECT name FROM unnest($2::text[]) name WHERE name NOT IN (
				SELECT concat('"', replace(n.nspname, '"', '""'), '"."', replace(c.relname, '"', '""'), '"')
				FROM pg_subscription_rel r JOIN pg_class c ON c.oid = r.srrelid JOIN pg_namespace n ON n.oid = c.relnamespace
				WHERE r.srsubid IN (SELECT subid FROM pg_stat_subscription WHERE subname = $1))`, c.want.Name, sqltext.Array(emptied)),
			Problem: "the publications no longer have", Fix: `nothing has been emptied; publish those tables again, or set on_gap = "accept"`,
		},
	}
}

func (c *subscriptionCreation) planWithServerCreatedSlot(options []string, dropOld, truncate []statement.Statement) ([]statement.Step, error) {
	if c.publisher.IsSubscriber && !c.previewing {
		return nil, fmt.Errorf("conninfo names this same server, where CREATE SUBSCRIPTION would wait for itself, and the provider cannot make the slot, since %w; "+
			"make the slot with postgresql_replication_slot, and set create_slot = false", c.publisher.Unreachable)
	}
	steps := statement.InTransaction(c.want.Database, dropOld...).Steps
	steps = append(steps, statement.Step{
		Database: c.want.Database, Done: new(subscriptionNamed(c.want.Name)),
		Statements: []statement.Statement{c.create(true, c.want.Enabled && len(truncate) == 0, options).With(c.want.object().Created(""))},
	})
	if len(truncate) == 0 {
		return steps, nil
	}
	if c.want.Enabled {
		truncate = append(truncate, statement.New(alterSubscription(c.want.Name)+" ENABLE"))
	}
	// The undo leaves a detached subscription, which the next create replaces. A subscription that was only disabled could be enabled
	// while its tables still have the old rows.
	detached := planDetachment(c.want.Subscription, c.want.Name)
	detached.Statements = slices.Insert(detached.Statements, 0, c.create(false, false, nil))
	abandon := []statement.Step{planSubscriptionDrop(c.want.Subscription, true).Steps[0], detached}
	return append(steps, statement.Step{Database: c.want.Database, Statements: truncate, Continues: true, Undo: abandon}), nil
}

func (c *subscriptionCreation) planWithProviderCreatedSlot(options []string, dropOld, truncate []statement.Statement) (steps []statement.Step, _ error) {
	slot := Slot{Name: c.want.slotName(), Plugin: "pgoutput", Failover: slices.ContainsFunc(options, isFailoverChange)}
	subscribe := statement.Step{
		Database:   c.want.Database,
		Statements: slices.Concat(dropOld, c.subscribe(options), truncate),
	}
	remakes := c.replacesWithOnGap() && c.publisher.HasDeadSlot()
	if remakes && (!c.want.CreateSlot || c.takesOver) {
		steps = append(steps, c.publisher.planSlotDrop(slot.Name))
	}
	switch {
	case c.want.CreateSlot && c.publisher.Slot != nil && !remakes && !c.previewing:
		return nil, errors.New("replication slot " + strconv.Quote(slot.Name) + " already exists on the publisher; " +
			"set create_slot = false to use that slot, or choose another slot_name, or drop the slot there")
	case c.want.CreateSlot:
		subscribe.Undo = []statement.Step{c.publisher.planSlotDrop(slot.Name)}
		steps = append(steps, c.publisher.planSlotCreate(slot))
	case remakes:
		steps = append(steps, c.publisher.planSlotCreate(slot))
		for i := range steps {
			steps[i].Condition = "the slot is still lost or gone"
		}
	case slot.Failover && c.publisher.Slot != nil && !c.publisher.Slot.Failover: // CREATE SUBSCRIPTION leaves a slot as it finds it.
		return append([]statement.Step{subscribe}, planFailoverChange(c.want.Subscription, failoverOption+" = 'true'", c.want.Enabled)...), nil
	}
	subscribe.Continues = len(steps) > 0
	return append(steps, subscribe), nil
}

func (p Publisher) planSlotCreate(slot Slot) statement.Step {
	step := p.place
	step.Purpose, step.Done = "making the slot on the publisher", new(slotNamed(slot.Name))
	step.Statements = []statement.Statement{createSlotStatement(slot)}
	return step
}

// planSlotDrop accepts a slot that is not there.
func (p Publisher) planSlotDrop(name string) statement.Step {
	step := p.place
	step.Purpose, step.Done, step.Obstacles = "dropping the slot on the publisher", new(slotNamed(name).Negated()), slotConsumer(name)
	step.Statements = []statement.Statement{statement.New(
		"SELECT pg_catalog.pg_drop_replication_slot(slot_name) FROM pg_catalog.pg_replication_slots WHERE slot_name = " + sqltext.Literal(name))}
	return step
}
