package provider

import (
	"context"
	"maps"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

// A publication's tables and table are two views of one list. Both are read, and the configuration sets either.

func wantedTables(o *object) *[]postgres.WantedTable {
	wanted := []postgres.WantedTable{}
	switch {
	case len(rawValues(o.data.GetRawConfig()).elements("table")) > 0:
		for _, block := range o.blocks("table") {
			wanted = append(wanted, postgres.WantedTable{Spelling: block.text("name"), Columns: block.texts("columns"), Where: block.text("where")})
		}
	case !o.configured("tables").IsNull() && !o.flag("all_tables"):
		for _, spelling := range o.texts("tables") {
			wanted = append(wanted, postgres.WantedTable{Spelling: spelling, KeepFilter: true})
		}
	default:
		return nil
	}
	return &wanted
}

// observedTables lists the published tables, in the user's spelling where there is one.
func observedTables(written []string, found postgres.Publication) []string {
	if found.AllTables {
		return found.Everything
	}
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

func sameTables(ctx context.Context, c comparison) (bool, error) {
	found, err := c.client.ReadPublication(ctx, c.prior.text("database"), c.prior.text("name"))
	// The prior spelling must hold too: during an apply, a schema may already have the new name that the plan showed.
	lists := func(v values) bool {
		written := slices.Sorted(slices.Values(v.texts("tables")))
		return slices.Equal(observedTables(written, found), written)
	}
	return lists(c.prior) && lists(c.planned), err
}

// observedTableBlocks keeps the blocks' order and spelling, so that one edited filter is one changed line.
func observedTableBlocks(ctx context.Context, o *object, found postgres.Publication) ([]attributes, error) {
	var blocks []attributes
	find, placed := found.Finder(), map[postgres.Table]bool{}
	for _, block := range o.blocks("table") {
		m, ok := find(block.text("name"))
		if !ok || placed[m.Table] {
			continue
		}
		where, err := keepSpelling(block.text("where"), m.Where, func(a, b string) (bool, error) {
			return o.client.SameExpression(ctx, found.Database, m.Table, a, b)
		})
		if err != nil {
			return nil, err
		}
		placed[m.Table] = true
		blocks = append(blocks, attributes{"name": block.text("name"), "columns": m.Columns, "where": where})
	}
	for _, m := range found.Members {
		if !placed[m.Table] {
			blocks = append(blocks, attributes{"name": m.String(), "columns": m.Columns, "where": m.Where})
		}
	}
	return blocks, nil
}

func sameTableBlock(ctx context.Context, c comparison) (bool, error) {
	found, err := c.client.ReadPublication(ctx, c.prior.text("database"), c.prior.text("name"))
	if err != nil {
		return false, err
	}
	find, want := found.Finder(), c.planned.blocks("table")[c.position]
	m, ok := find(want.text("name"))
	if !ok || !m.Is(c.prior.blocks("table")[c.position].text("name")) || !m.HasColumns(want.texts("columns")) {
		return false, nil
	}
	return c.client.SameExpression(ctx, found.Database, m.Table, m.Where, want.text("where"))
}
