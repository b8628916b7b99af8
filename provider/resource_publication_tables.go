package provider

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/go-cty/cty"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

func publicationSpellings() resource.Rules {
	sameOperations := func(_ context.Context, c resource.Comparison) (bool, error) {
		return slices.Equal(decodeOperations(c.Prior), decodeOperations(c.Planned)), nil
	}
	return resource.Rules{
		customdiff.When(resource.Respelled(sameTables, "tables")).Keep("tables"),
		customdiff.Keyed("table").When(resource.Respelled(sameTableBlock, "name", "columns", "where")).Keep("name", "columns", "where"),
		customdiff.When(resource.Respelled(sameOperations, "publish_param")).Keep("publish_param"),
	}
}

func decodeTableBlock(block attribute.Values) postgres.WantedTable {
	return postgres.WantedTable{Spelling: block.Text("name"), Columns: block.Names("columns"), Where: block.Text("where")}
}

// encodeTables lists the published tables, in the user's spelling for each table that the user has listed.
func encodeTables(written []string, found postgres.Publication) []string {
	if found.AllTables {
		return slices.Clone(found.Everything)
	}
	found = found.WithoutChildrenOf(written, false)
	spellings := map[postgres.Table]string{}
	for _, m := range found.Members {
		spellings[m.Table] = m.String()
	}
	find := found.Finder()
	for _, spelling := range written {
		if m, ok := find(spelling); ok {
			spellings[m.Table] = spelling
		}
	}
	return slices.Sorted(maps.Values(spellings))
}

// encodeTableBlocks keeps the blocks' order and spelling, so that one edited filter is one changed line.
func encodeTableBlocks(ctx context.Context, c *resource.Call, written []postgres.WantedTable, found postgres.Publication) ([]attribute.Map, error) {
	if slices.ContainsFunc(found.Members, func(m postgres.Member) bool { return m.Locked }) {
		return nil, pgerror.ErrTableLocked
	}
	found = found.WithoutChildrenOf(attribute.Each(written, func(block postgres.WantedTable) string { return block.Spelling }), true)
	var blocks []attribute.Map
	find, placed := found.Finder(), map[postgres.Table]bool{}
	for _, block := range written {
		m, ok := find(block.Spelling)
		if !ok || placed[m.Table] {
			continue
		}
		where, err := keepSpelling(block.Where, m.Where, func(a, b string) (bool, error) {
			return c.Presuming(postgres.SameExpression(ctx, c.Reader, found.Database, m.Table, a, b))
		})
		if err != nil {
			return nil, err
		}
		placed[m.Table] = true
		blocks = append(blocks, attribute.Map{"name": block.Spelling, "columns": m.Columns, "where": where})
	}
	for _, m := range found.Members {
		if !placed[m.Table] {
			blocks = append(blocks, attribute.Map{"name": m.String(), "columns": m.Columns, "where": m.Where})
		}
	}
	return blocks, nil
}

func sameTables(ctx context.Context, c resource.Comparison) (bool, error) {
	found, err := postgres.ReadPublication(ctx, c.Reader, c.Stored.Name("database"), c.Stored.Name("name"))
	// The prior spelling must match the server too: during an apply, a schema may already have the new name that the plan showed.
	lists := func(v attribute.Values) bool {
		written := slices.Sorted(slices.Values(v.Texts("tables")))
		return slices.Equal(encodeTables(written, found), written)
	}
	return len(c.Prior.Texts("tables")) == len(c.Planned.Texts("tables")) && lists(c.Prior) && lists(c.Planned), err
}

func sameTableBlock(ctx context.Context, c resource.Comparison) (bool, error) {
	found, err := postgres.ReadPublication(ctx, c.Reader, c.Stored.Name("database"), c.Stored.Name("name"))
	want := decodeTableBlock(c.Planned)
	m, ok := found.Finder()(want.Spelling)
	switch {
	case !ok || !m.Is(c.Prior.Text("name")) || !m.HasColumns(want.Columns):
		return false, err
	case m.Locked:
		return false, pgerror.ErrTableLocked
	}
	return postgres.SameExpression(ctx, c.Reader, found.Database, m.Table, m.Where, want.Where)
}

// describeUnidentified names the tables whose updates or deletes the planned publication would make fail.
func describeUnidentified(ctx context.Context, r *executor.Reader, plan *customdiff.Values) (string, error) {
	config := attribute.InPlan(plan, customdiff.Config)
	want := postgres.PublicationChange{
		Database:  cmp.Or(customdiff.Get[string](plan, customdiff.Current("database")), config.Name("database"), r.Database()),
		AllTables: config.Flag("all_tables"),
		Publish:   decodeOperations(attribute.InPlan(plan, customdiff.Planned)), Schemas: new(config.Names("schemas")),
		Tables: new(append(attribute.Each(config.Blocks("table"), decodeTableBlock), attribute.Each(config.Texts("tables"), listedTable)...)),
	}
	if !plan.Known() {
		return "", nil
	}
	tables, err := postgres.TablesLackingIdentity(ctx, r, want)
	if len(tables) == 0 {
		return "", err
	}
	return "Once this is applied, PostgreSQL refuses every published UPDATE and DELETE of " + sqltext.SomeOf(tables) + ". " +
		"Give each table a primary key or another REPLICA IDENTITY, such as FULL, that covers its row filter and lies within its column list. " +
		`Or leave "update" and "delete" out of publish_param.`, nil
}

func listedTable(spelling string) postgres.WantedTable {
	return postgres.WantedTable{Spelling: spelling, KeepFilter: true}
}

func listsDiffer(_ context.Context, plan *customdiff.Values, _ *resource.Session) (bool, error) {
	config := attribute.InPlan(plan, customdiff.Config)
	inBlocks := attribute.Each(config.Blocks("table"), func(block attribute.Values) string { return block.Text("name") })
	return !slices.Equal(slices.Sorted(slices.Values(inBlocks)), slices.Sorted(slices.Values(config.Texts("tables")))), nil
}

// repeatedTables names the argument that generated configuration leaves out: tables if a table block has where or columns, and else table.
func repeatedTables(state cty.Value) []string {
	isSet := func(v cty.Value) bool {
		return !v.IsNull() && !v.RawEquals(cty.StringVal("")) && (!v.CanIterateElements() || v.LengthInt() > 0)
	}
	if blocks := state.GetAttr("table"); isSet(blocks) && slices.ContainsFunc(blocks.AsValueSlice(), func(block cty.Value) bool {
		return isSet(block.GetAttr("where")) || isSet(block.GetAttr("columns"))
	}) {
		return []string{"tables"}
	}
	return []string{"table"}
}

func explainLossyRename(ctx context.Context, r *executor.Reader, plan *customdiff.Values) (string, error) {
	slots, err := postgres.SlotsThatSkipMissingPublications(ctx, r, customdiff.Get[string](plan, customdiff.Current("database")))
	if len(slots) == 0 {
		return "", err
	}
	return "From PostgreSQL 18, subscribers silently miss the changes that are made around a publication's rename, and its database has the slots " + sqltext.SomeOf(slots) +
		". Add a second publication under the new name, subscribe to both, and remove the old one in a later apply.", nil
}
