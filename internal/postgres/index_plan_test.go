package postgres

import (
	"errors"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func indexByKind() Index {
	return Index{Database: "orchard", Schema: "barn", Table: "apples", Name: "by_kind", Method: "btree", Columns: []IndexColumn{{Name: "kind"}}}
}

func TestPlanIndexCreate(t *testing.T) {
	apples := []indexedTable{{Table: Table{Schema: "barn", Name: "apples", Owner: "grower"}, SchemaOwner: "farmer"}}
	create := func(have *Index, want Index, concurrently bool) statement.Plan {
		plan, err := planIndexCreate(namedIndexes{current: have}, want, apples, concurrently)
		must(t, err)
		return plan
	}
	invalid := indexByKind()
	invalid.Status = IndexInvalid
	const dropConcurrently = `-- In database "orchard", outside a transaction:
		DROP INDEX CONCURRENTLY IF EXISTS "barn"."by_kind";`
	checkPlans(t, []planCase{{
		reason: "a concurrent build blocks nothing, and leaves an invalid index if it fails",
		plan:   create(nil, indexByKind(), true),
		script: `-- In database "orchard", outside a transaction:
			CREATE INDEX CONCURRENTLY "by_kind" ON "barn"."apples" USING "btree" ("kind");`,
		cleanup: map[int]string{0: dropConcurrently}, rights: []string{"farmer", "grower"}, effects: []statement.Effect{indexByKind().object().Created("")},
	}, {
		reason: "a plain build blocks writes, and names an order only where it is not the default",
		plan: create(nil, Index{
			Database: "orchard", Schema: "barn", Table: "apples", Name: `By "Kind"`, Method: "BTREE", Unique: true,
			Columns: []IndexColumn{
				{Expression: "lower(kind)", OperatorClass: "pg_catalog.Text_Pattern_Ops"},
				{Name: "A", Descending: true, NullsFirst: true}, {Name: "b", Descending: true}, {Name: "c", NullsFirst: true},
			},
			Include: []string{"Id"}, Parameters: Pairs{"FillFactor": "70"}, Where: "ripe OR sold",
		}, false),
		script: `-- In database "orchard":
			CREATE UNIQUE INDEX "By ""Kind""" ON "barn"."apples" USING "btree" ((lower(kind)) "pg_catalog"."text_pattern_ops", "A" DESC, "b" DESC NULLS LAST, "c" NULLS FIRST) INCLUDE ("Id") WITH ("fillfactor" = '70') WHERE (ripe OR sold); -- blocks writes to table "barn"."apples"`,
	}, {
		reason: "the leftover of a failed build is dropped first",
		plan:   create(&invalid, indexByKind(), true),
		script: dropConcurrently + `
			-- In database "orchard", outside a transaction:
			CREATE INDEX CONCURRENTLY "by_kind" ON "barn"."apples" USING "btree" ("kind");`,
		cleanup: map[int]string{1: dropConcurrently}, adopts: true,
	}})
	for reason, have := range map[string]Index{
		"a valid index is not overwritten":           {Table: "apples", Status: IndexValid},
		"another session's build is not dropped":     {Table: "apples", Status: IndexBuilding},
		"another table's leftover is not this index": {Table: "pears", Status: IndexInvalid},
	} {
		if plan, err := planIndexCreate(namedIndexes{current: &have}, indexByKind(), apples, true); !errors.Is(err, pgerror.ErrExists) || len(plan.Steps) > 0 {
			t.Errorf("%s: got %v and\n%s", reason, err, plan.Script())
		}
	}
}

// A partition's index is named after the CRC-32 of the parent index's name and the partition's name.
func TestPlanIndexOnPartitions(t *testing.T) {
	create := func(concurrently bool, partitions ...indexedTable) statement.Plan {
		root := indexedTable{Table: Table{Schema: "barn", Name: "apples", Owner: "grower"}, OID: 1, Partitioned: true}
		plan, err := planIndexCreate(namedIndexes{}, indexByKind(), append([]indexedTable{root}, partitions...), concurrently)
		must(t, err)
		return plan
	}
	early := Table{Schema: "shed", Name: "early", Owner: "keeper"}
	const (
		dropRoot = `
			-- In database "orchard":
			DROP INDEX IF EXISTS "barn"."by_kind"; -- blocks reads and writes of table "barn"."apples"`
		dropLeaf = `-- In database "orchard", outside a transaction:
			DROP INDEX CONCURRENTLY IF EXISTS "shed"."i4e1e6200_early";`
		dropBranch = `
			-- In database "orchard":
			DROP INDEX IF EXISTS "shed"."i4e1e6200_early"; -- blocks reads and writes of table "shed"."early"`
		dropJune = `-- In database "orchard", outside a transaction:
			DROP INDEX CONCURRENTLY IF EXISTS "shed"."ic4d418f2_june";`
	)
	checkPlans(t, []planCase{{
		reason: "a plain build leaves the partitions to the server",
		plan:   create(false, indexedTable{Table: early, OID: 2, Parent: 1}),
		script: `-- In database "orchard":
			CREATE INDEX "by_kind" ON "barn"."apples" USING "btree" ("kind"); -- blocks writes to table "barn"."apples"`,
	}, {
		reason: "a partition is rid of its leftover, built concurrently and attached, and a failure takes the parent's index back",
		plan:   create(true, indexedTable{Table: early, OID: 2, Parent: 1, Indexes: map[string]bool{"i4e1e6200_early": false}}),
		script: `-- In database "orchard":
			CREATE INDEX "by_kind" ON ONLY "barn"."apples" USING "btree" ("kind"); -- blocks writes to table "barn"."apples"
			-- In database "orchard", outside a transaction:
			DROP INDEX CONCURRENTLY IF EXISTS "shed"."i4e1e6200_early";
			-- In database "orchard", outside a transaction:
			CREATE INDEX CONCURRENTLY "i4e1e6200_early" ON "shed"."early" USING "btree" ("kind");
			-- In database "orchard":
			ALTER INDEX "barn"."by_kind" ATTACH PARTITION "shed"."i4e1e6200_early"; -- blocks reads and writes of table "shed"."early"`,
		cleanup: map[int]string{2: dropLeaf}, undo: map[int]string{1: dropRoot, 2: dropRoot, 3: dropLeaf + dropRoot},
		rights: []string{"grower", "keeper"},
	}, {
		reason: "a partition with partitions is attached last, so a failure drops each index that is not yet attached",
		plan: create(true, indexedTable{Table: early, OID: 2, Parent: 1, Partitioned: true},
			indexedTable{Table: Table{Schema: "shed", Name: "june"}, OID: 3, Parent: 2}),
		script: `-- In database "orchard":
			CREATE INDEX "by_kind" ON ONLY "barn"."apples" USING "btree" ("kind"); -- blocks writes to table "barn"."apples"
			-- In database "orchard":
			CREATE INDEX "i4e1e6200_early" ON ONLY "shed"."early" USING "btree" ("kind"); -- blocks writes to table "shed"."early"
			-- In database "orchard", outside a transaction:
			CREATE INDEX CONCURRENTLY "ic4d418f2_june" ON "shed"."june" USING "btree" ("kind");
			-- In database "orchard":
			ALTER INDEX "shed"."i4e1e6200_early" ATTACH PARTITION "shed"."ic4d418f2_june"; -- blocks reads and writes of table "shed"."june"
			-- In database "orchard":
			ALTER INDEX "barn"."by_kind" ATTACH PARTITION "shed"."i4e1e6200_early"; -- blocks reads and writes of table "shed"."early"`,
		cleanup: map[int]string{2: dropJune},
		undo:    map[int]string{1: dropRoot, 2: dropBranch + dropRoot, 3: dropJune + dropBranch + dropRoot, 4: dropBranch + dropRoot},
	}})
}

func TestPlanIndexNamesOnPartitions(t *testing.T) {
	inUse := indexedTable{Table: Table{Name: "early"}, Indexes: map[string]bool{"i4e1e6200_early": true}}
	if got, want := partitionIndexName(indexByKind(), inUse), "i7ef008af_early"; got != want {
		t.Errorf("a name that is in use is passed over: got %s, want %s", got, want)
	}
	long := strings.Repeat("x", 62)
	a, b := partitionIndexName(indexByKind(), indexedTable{Table: Table{Name: long + "a"}}), partitionIndexName(indexByKind(), indexedTable{Table: Table{Name: long + "b"}})
	if a == b || len(a) > sqltext.MaxNameBytes {
		t.Errorf("long names must fit and stay apart: got %s and %s", a, b)
	}
}

func TestPlanIndexUpdateAndDrop(t *testing.T) {
	update := func(stored Pairs, name string, wanted Pairs) statement.Plan {
		have := indexByKind()
		have.Owner, have.Parameters = "grower", stored
		return planIndexUpdate(have, Index{Database: "orchard", Name: name, Parameters: wanted}, "farmer")
	}
	drop := func(x Index, concurrently bool) statement.Plan {
		return statement.Plan{Steps: []statement.Step{planIndexDrop(x, concurrently, "grower")}}
	}
	partitioned := indexByKind()
	partitioned.Partitioned = true
	const blockingDrop = `-- In database "orchard":
		DROP INDEX IF EXISTS "barn"."by_kind"; -- blocks reads and writes of table "barn"."apples"`
	checkPlans(t, []planCase{{
		reason: "another spelling of a parameter needs nothing",
		plan:   update(Pairs{"fastupdate": "on"}, "by_kind", Pairs{"FastUpdate": "true"}),
	}, {
		reason: "fillfactor, deduplicate_items and a rename take only a weak lock",
		plan:   update(Pairs{"deduplicate_items": "off", "fillfactor": "90"}, "By Sort", Pairs{"fillfactor": "70"}),
		script: `-- In database "orchard", in one transaction:
			ALTER INDEX "barn"."by_kind" RESET ("deduplicate_items");
			ALTER INDEX "barn"."by_kind" SET ("fillfactor" = '70');
			ALTER INDEX "barn"."by_kind" RENAME TO "By Sort";`,
		rights: []string{"farmer", "grower"}, effects: []statement.Effect{indexByKind().object().Renamed("By Sort")},
	}, {
		reason: "other parameters take an exclusive lock",
		plan:   update(nil, "by_kind", Pairs{"fastupdate": "off"}),
		script: `-- In database "orchard":
			ALTER INDEX "barn"."by_kind" SET ("fastupdate" = 'off'); -- blocks reads and writes of table "barn"."apples"`,
	}, {
		reason: "a concurrent drop blocks nothing",
		plan:   drop(indexByKind(), true),
		script: `-- In database "orchard", outside a transaction:
			DROP INDEX CONCURRENTLY IF EXISTS "barn"."by_kind";`,
		rights: []string{"grower"}, effects: []statement.Effect{indexByKind().object().Dropped()},
	}, {
		reason: "a plain drop locks the table",
		plan:   drop(indexByKind(), false),
		script: blockingDrop,
	}, {
		reason: "the server cannot drop a partitioned index concurrently",
		plan:   drop(partitioned, true),
		script: blockingDrop,
	}})
}

func TestPlanIndexKeepsConcurrentCommandsOnOneTableApart(t *testing.T) {
	sibling, elsewhere := indexByKind(), indexByKind()
	sibling.Name, elsewhere.Table = "by_weight", "pears"
	lock := planConcurrentBuild(indexByKind(), indexedTable{}).Lock
	if same, other := planIndexDrop(sibling, true).Lock, planIndexDrop(elsewhere, true).Lock; lock == "" || same != lock || other == lock {
		t.Errorf("a build has the lock %q, a drop on its table %q, and a drop on another table %q", lock, same, other)
	}
}

// The name ends with the start of the SHA-256 of "by_kind". A later release must find what this one has left.
const retiredByKind = "terraform_retired_adb2551f762fe7f6"

func storedIndex(name, status string) *Index {
	x := indexByKind()
	x.Name, x.Status, x.Owner = name, status, "grower"
	return &x
}

func droppingIndex(name string) string {
	return `
		-- In database "orchard", outside a transaction:
		DROP INDEX CONCURRENTLY IF EXISTS "barn"."` + name + `";`
}

func renamingIndex(from, to string) string {
	return `
		-- In database "orchard":
		ALTER INDEX "barn"."` + from + `" RENAME TO "` + to + `";`
}

func TestPlanIndexRemoval(t *testing.T) {
	remove := func(current, old *Index, successor string) statement.Plan {
		return planIndexRemoval(namedIndexes{current, old}, successor, true, "farmer")
	}
	valid, old, constraining := storedIndex("by_kind", IndexValid), storedIndex(retiredByKind, IndexValid), storedIndex("by_kind", IndexValid)
	constraining.Constrains = true
	const retiredBySort = "terraform_retired_2fb2770a9d60a36a"
	checkPlans(t, []planCase{
		{reason: "an index that is gone needs nothing", plan: remove(nil, nil, "by_kind")},
		{reason: "a destroy also drops what a failed replacement has kept", plan: remove(valid, old, ""), script: droppingIndex("by_kind") + droppingIndex(retiredByKind)},
		{reason: "a valid index only makes way for its successor", plan: remove(valid, nil, "by_kind"), script: renamingIndex("by_kind", retiredByKind),
			rights: []string{"farmer", "grower"}, effects: []statement.Effect{valid.object().Renamed(retiredByKind)}},
		{reason: "it waits where a successor of another name will look", plan: remove(valid, nil, "by_sort"), script: renamingIndex("by_kind", retiredBySort)},
		{reason: "so does one that was kept earlier", plan: remove(nil, old, "by_sort"), script: renamingIndex(retiredByKind, retiredBySort)},
		{reason: "a retry finds the work done", plan: remove(nil, old, "by_kind")},
		{reason: "an invalid index is not worth keeping", plan: remove(storedIndex("by_kind", IndexInvalid), nil, "by_kind"), script: droppingIndex("by_kind")},
		{reason: "a failed successor goes, and the valid index stays", plan: remove(storedIndex("by_kind", IndexInvalid), old, "by_kind"), script: droppingIndex("by_kind")},
		{reason: "of two valid indexes the newer stays, once its place is free", plan: remove(valid, old, "by_kind"),
			script: droppingIndex(retiredByKind) + renamingIndex("by_kind", retiredByKind)},
		{reason: "the server refuses to drop a constraint's index, which is better heard before a build", plan: remove(constraining, nil, "by_kind"), script: droppingIndex("by_kind")},
	})
}

func TestPlanIndexCreateDropsTheRetiredIndexLast(t *testing.T) {
	apples, old := []indexedTable{{Table: Table{Schema: "barn", Name: "apples"}}}, storedIndex(retiredByKind, IndexValid)
	create := func(current *Index, table string, concurrently bool) statement.Plan {
		want := indexByKind()
		want.Table = table
		plan, err := planIndexCreate(namedIndexes{current, old}, want, apples, concurrently)
		must(t, err)
		if !plan.Steps[len(plan.Steps)-1].Continues {
			t.Error("a retry of the last drop would build the index again")
		}
		return plan
	}
	const build = `
		-- In database "orchard", outside a transaction:
		CREATE INDEX CONCURRENTLY "by_kind" ON "barn"."apples" USING "btree" ("kind");`
	dropNew, dropOld, restore := droppingIndex("by_kind"), droppingIndex(retiredByKind), renamingIndex(retiredByKind, "by_kind")
	checkPlans(t, []planCase{{
		reason: "a failed build gives the old index its name back",
		plan:   create(nil, "apples", true),
		script: build + dropOld, cleanup: map[int]string{0: dropNew}, undo: map[int]string{0: restore},
	}, {
		reason: "a plain build is followed by a plain drop",
		plan:   create(nil, "apples", false),
		script: `-- In database "orchard":
			CREATE INDEX "by_kind" ON "barn"."apples" USING "btree" ("kind"); -- blocks writes to table "barn"."apples"
			-- In database "orchard":
			DROP INDEX IF EXISTS "barn"."` + retiredByKind + `"; -- blocks reads and writes of table "barn"."apples"`,
		undo: map[int]string{0: restore},
	}, {
		reason: "a killed apply's index may have another definition, so it is built again, on the table as the server names it",
		plan:   create(storedIndex("by_kind", IndexValid), "barn.apples", true),
		script: dropNew + build + dropOld, cleanup: map[int]string{1: dropNew}, undo: map[int]string{0: restore, 1: restore}, adopts: true,
	}})
	for reason, have := range map[string]Index{
		"a build under way is not dropped":        {Table: "apples", Status: IndexBuilding},
		"another table's index is not a leftover": {Table: "pears", Status: IndexValid},
	} {
		if plan, err := planIndexCreate(namedIndexes{&have, old}, indexByKind(), apples, true); !errors.Is(err, pgerror.ErrExists) || len(plan.Steps) > 0 {
			t.Errorf("%s: got %v and\n%s", reason, err, plan.Script())
		}
	}
}

func TestPlanIndexThatItsTableHasChosen(t *testing.T) {
	apples := []indexedTable{{Table: Table{Schema: "barn", Name: "apples"}}}
	plain := indexByKind()
	plain.Status = IndexValid
	chosen := plain
	chosen.ReplicaIdentity, chosen.Clustered = true, true
	create := func(current *Index, old Index) statement.Plan {
		plan, err := planIndexCreate(namedIndexes{current, new(old.retired())}, indexByKind(), apples, true)
		must(t, err)
		return plan
	}
	old := sqltext.Identifier(plain.retired().Name)
	drop := func(name string) string {
		return `-- In database "orchard", outside a transaction:
			DROP INDEX CONCURRENTLY IF EXISTS "barn".` + name + ";\n"
	}
	rename := func(from, to string) string {
		return `-- In database "orchard":
			ALTER INDEX "barn".` + from + " RENAME TO " + to + ";\n"
	}
	replacement := `-- In database "orchard", outside a transaction:
		CREATE INDEX CONCURRENTLY "by_kind" ON "barn"."apples" USING "btree" ("kind");
		-- In database "orchard", in one transaction:
		ALTER TABLE "barn"."apples" REPLICA IDENTITY USING INDEX "by_kind"; -- blocks reads and writes of table "barn"."apples"
		ALTER TABLE "barn"."apples" CLUSTER ON "by_kind";
		` + drop(old)
	back := rename(old, `"by_kind"`)
	checkPlans(t, []planCase{{
		reason: "the table moves before the old index goes, and gets the old one back if it cannot",
		plan:   create(nil, chosen), script: replacement,
		undo: map[int]string{0: back, 1: drop(`"by_kind"`) + back}, cleanup: map[int]string{0: drop(`"by_kind"`)},
	}, {
		reason: "after an apply that was cut short, the index that the table has moved to is kept meanwhile",
		plan:   create(&chosen, plain), script: drop(old) + rename(`"by_kind"`, old) + replacement, adopts: true,
		undo: map[int]string{2: back, 3: drop(`"by_kind"`) + back}, cleanup: map[int]string{2: drop(`"by_kind"`)},
	}, {
		reason: "so is the old index, if the table has not moved",
		plan:   planIndexRemoval(namedIndexes{&plain, new(chosen.retired())}, "by_kind", true, ""), script: drop(`"by_kind"`),
	}})
}
