package postgres

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// indexedTable is a table to index, or one of its partitions.
type indexedTable struct {
	Table
	OID, Parent int64
	SchemaOwner string
	Partitioned bool
	// Indexes says, for each index that the table has, whether the index is in use. The others are leftovers of failed builds.
	Indexes map[string]bool
}

func (t indexedTable) rights() []string { return []string{t.Owner, t.SchemaOwner} }

// planIndexCreate takes the table followed by its partitions.
func planIndexCreate(found namedIndexes, want Index, tables []indexedTable, concurrently bool) (statement.Plan, error) {
	var plan statement.Plan
	table := tables[0]
	want.Table = table.Name
	if have := found.current; have != nil {
		// This is a build that was cut short, by this apply or a killed one, if it is invalid or its predecessor is still there.
		if have.Status != IndexInvalid && (found.retired == nil || have.Status == IndexBuilding) || have.Table != table.Name {
			return plan, pgerror.Exists("index", want.Name)
		}
		plan = statement.Plan{Adopts: true, Steps: []statement.Step{planIndexDrop(*have, concurrently, table.rights()...)}}
	}
	var retiring []statement.Step
	if have := found.current; have != nil && found.retired != nil && have.Status == IndexValid && have.isChosen() {
		// The table already relies on this one, so it is the one to keep meanwhile.
		retiring, plan.Steps = planIndexRemoval(found, want.Name, concurrently, table.SchemaOwner).Steps, nil
		found.retired = new(have.retired())
	}
	switch {
	case !concurrently:
		plan.Steps = append(plan.Steps, planBlockingBuild(want, table, ""))
	case table.Partitioned:
		partitions := map[int64][]indexedTable{}
		for _, t := range tables[1:] {
			partitions[t.Parent] = append(partitions[t.Parent], t)
		}
		plan.Steps = append(plan.Steps, planBuildByPartition(want, table, partitions, nil)...)
	default:
		plan.Steps = append(plan.Steps, planConcurrentBuild(want, table))
	}
	if old := found.retired; old != nil {
		plan.Steps = append(plan.Steps, planIndexHandOver(*old, want, tables, concurrently)...)
		for i, step := range plan.Steps {
			plan.Steps[i].Undo = append(slices.Clip(step.Undo), planIndexRename(*old, want.Name, table.SchemaOwner))
		}
		drop := planIndexDrop(*old, concurrently, old.Owner, table.SchemaOwner)
		drop.Continues, drop.Purpose = true, "dropping the old index"
		plan.Steps = append(plan.Steps, drop)
	}
	plan.Steps = append(retiring, plan.Steps...)
	return plan, nil
}

// planIndexHandOver has a table choose the new index for what it had chosen the old one. Without its replica identity, a
// published table takes no UPDATE or DELETE. The server judges whether the new index can serve.
func planIndexHandOver(old, next Index, tables []indexedTable, concurrently bool) []statement.Step {
	next.Partitioned = tables[0].Partitioned
	rights := []string{old.Owner}
	for _, table := range tables {
		rights = append(rights, table.rights()...)
	}
	step := statement.Step{Database: next.Database, Continues: true, Undo: []statement.Step{planIndexDrop(next, concurrently, tables[0].rights()...)}}
	var ways []string
	choose := func(column, clause, wayOut string, traffic statement.Traffic) {
		sql := "ALTER TABLE " + old.On().sql() + clause + sqltext.Identifier(next.Name)
		if old.Partitioned { // Each partition chooses for itself, and only the server knows what its new index is called.
			sql = "DO " + sqltext.Literal(`DECLARE chosen record;
BEGIN
  FOR chosen IN SELECT i.indrelid::pg_catalog.regclass AS relation, (SELECT c.relname FROM pg_catalog.pg_partition_tree(`+sqltext.Literal(next.sql())+`) t
      JOIN pg_catalog.pg_index n ON n.indexrelid = t.relid JOIN pg_catalog.pg_class c ON c.oid = t.relid WHERE n.indrelid = i.indrelid) AS successor
    FROM pg_catalog.pg_partition_tree(`+sqltext.Literal(old.sql())+`) t JOIN pg_catalog.pg_index i ON i.indexrelid = t.relid WHERE i.`+column+`
  LOOP EXECUTE pg_catalog.format('ALTER TABLE %s`+clause+`%I', chosen.relation, chosen.successor); END LOOP; END`)
		}
		step.Statements, ways = append(step.Statements, statement.New(sql, rights...).Blocking(traffic, old.On().describe())), append(ways, wayOut)
	}
	if old.ReplicaIdentity {
		choose("indisreplident", " REPLICA IDENTITY USING INDEX ", "another REPLICA IDENTITY", statement.ReadsAndWrites)
	}
	if old.Clustered {
		choose("indisclustered", " CLUSTER ON ", "SET WITHOUT CLUSTER", statement.Nothing)
	}
	if len(ways) == 0 {
		return nil
	}
	step.Purpose = fmt.Sprintf("moving %s to the new index (if that cannot serve, first give the table %s)", old.On().describe(), strings.Join(ways, " and "))
	return []statement.Step{step}
}

// planIndexRemoval keeps one valid index for a successor, if there is one, and drops the rest.
func planIndexRemoval(found namedIndexes, successor string, concurrently bool, schemaOwner string) statement.Plan {
	var (
		drops, keep []statement.Step
		keeps       bool
	)
	candidates := []*Index{found.current, found.retired}
	if found.retired != nil && found.retired.isChosen() {
		slices.Reverse(candidates)
	}
	for _, x := range candidates {
		switch kept := (Index{Name: successor}).retired().Name; {
		case x == nil:
		case successor == "" || keeps || x.Status != IndexValid || x.Constrains:
			drops = append(drops, planIndexDrop(*x, concurrently, x.Owner, schemaOwner))
		case x.Name != kept:
			keep, keeps = []statement.Step{planIndexRename(*x, kept, schemaOwner)}, true
		default:
			keeps = true
		}
	}
	return statement.Plan{Steps: append(drops, keep...)}
}

func planIndexRename(x Index, name, schemaOwner string) statement.Step {
	return statement.Step{Database: x.Database, Statements: planOwnerAndName("ALTER INDEX "+x.sql(), x.object(), "", "", name, x.Owner, schemaOwner)}
}

func planBlockingBuild(x Index, table indexedTable, only string) statement.Step {
	create := statement.New(x.createSQL("", only+table.sql()), table.rights()...).With(x.object().Created("")).Blocking(statement.Writes, table.describe())
	return statement.Step{Database: x.Database, Statements: []statement.Statement{create}}
}

func planConcurrentBuild(x Index, table indexedTable) statement.Step {
	create := statement.New(x.createSQL("CONCURRENTLY ", table.sql()), table.rights()...).With(x.object().Created("")).Blocking(statement.Nothing, table.describe())
	return statement.Step{
		Database: x.Database, Statements: []statement.Statement{create}, Done: new(indexWhere(x, "i.indisvalid")), Lock: x.concurrencyLock(),
		Cleanup: []statement.Step{planIndexDrop(x, true, table.rights()...)},
	}
}

// concurrencyLock keeps two concurrent commands off one table, where they would deadlock.
func (x Index) concurrencyLock() string {
	return fmt.Sprintf("%s of database %q", x.On().describe(), x.Database)
}

// planBuildByPartition does what the server cannot do concurrently in one command. The parent's index becomes valid with
// its last partition. undo drops the indexes above this one, and with them all that is attached to those.
func planBuildByPartition(x Index, table indexedTable, partitions map[int64][]indexedTable, undo []statement.Step) []statement.Step {
	x.Partitioned = true
	steps := []statement.Step{planBlockingBuild(x, table, "ONLY ")}
	steps[0].Undo = undo
	undo = slices.Concat([]statement.Step{planIndexDrop(x, true, table.rights()...)}, undo)
	for _, partition := range partitions[table.OID] {
		part := x
		part.Schema, part.Table, part.Name, part.Partitioned = partition.Schema, partition.Name, partitionIndexName(x, partition), partition.Partitioned
		dropPart := planIndexDrop(part, true, partition.rights()...)
		var own []statement.Step
		if _, leftover := partition.Indexes[part.Name]; leftover {
			own = append(own, dropPart)
		}
		if partition.Partitioned {
			own = append(own, planBuildByPartition(part, partition, partitions, undo)...)
		} else {
			own = append(own, planConcurrentBuild(part, partition))
		}
		attach := statement.New("ALTER INDEX "+x.sql()+" ATTACH PARTITION "+part.sql(), slices.Concat(table.rights(), partition.rights())...).
			Blocking(statement.ReadsAndWrites, partition.describe())
		own = append(own, statement.Step{Database: x.Database, Statements: []statement.Statement{attach}, Undo: slices.Concat([]statement.Step{dropPart}, undo)})
		for _, step := range own {
			step.Continues, step.Purpose = true, cmp.Or(step.Purpose, fmt.Sprintf("partition %q", partition.Name))
			if step.Undo == nil {
				step.Undo = undo
			}
			steps = append(steps, step)
		}
	}
	return steps
}

// partitionIndexName passes over a name that is in use, as it is when an earlier index of the same name has been renamed.
func partitionIndexName(parent Index, partition indexedTable) string {
	for seed := parent.Name + partition.Name; ; seed += "+" {
		// The name starts with what keeps it unique, in case the end is cut off.
		name := sqltext.Truncate(fmt.Sprintf("i%08x_%s", crc32.ChecksumIEEE([]byte(seed)), partition.Name))
		if !partition.Indexes[name] {
			return name
		}
	}
}

func planIndexUpdate(have, want Index, schemaOwner string) statement.Plan {
	alter, rights := "ALTER INDEX "+have.sql(), []string{have.Owner, schemaOwner}
	var statements []statement.Statement
	change := func(parameter, clause string) {
		traffic := statement.ReadsAndWrites
		if slices.Contains([]string{"fillfactor", "deduplicate_items"}, strings.ToLower(parameter)) {
			traffic = statement.Nothing
		}
		statements = append(statements, statement.New(alter+clause, rights...).Blocking(traffic, have.On().describe()))
	}
	for _, parameter := range have.Parameters.names() {
		if _, kept := want.Parameters.Setting(parameter); !kept {
			change(parameter, " RESET ("+sqltext.Identifier(parameter)+")")
		}
	}
	for _, parameter := range want.Parameters.names() {
		if value, _ := have.Parameters.Setting(parameter); !SameParameter(value, want.Parameters[parameter]) {
			change(parameter, " SET ("+want.parameterSQL(parameter)+")")
		}
	}
	return statement.InTransaction(want.Database, append(statements, planOwnerAndName(alter, have.object(), "", "", want.Name, rights...)...)...)
}

func planIndexDrop(x Index, concurrently bool, rights ...string) statement.Step {
	step := statement.Step{Database: x.Database}
	drop, traffic := "DROP INDEX IF EXISTS ", statement.ReadsAndWrites
	if concurrently && !x.Partitioned {
		drop, traffic = "DROP INDEX CONCURRENTLY IF EXISTS ", statement.Nothing
		step.Done, step.Lock = new(indexWhere(x, "true").Negated()), x.concurrencyLock()
	}
	step.Statements = []statement.Statement{statement.New(drop+x.sql(), rights...).With(x.object().Dropped()).Blocking(traffic, x.On().describe())}
	return step
}

func indexWhere(x Index, condition string) statement.Query {
	return statement.Select(`SELECT FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE n.nspname = $1 AND c.relname = $2 AND `+condition, x.Schema, x.Name)
}
