package provider

import (
	"context"
	"maps"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

func indexSpellings() resource.Rules {
	sameParameters := func(_ context.Context, c resource.Comparison) (bool, error) {
		want := c.Planned.TextMap("storage_parameters")
		return maps.Equal(keepParameterSpellings(want, c.Prior.TextMap("storage_parameters")), want), nil
	}
	return resource.Rules{
		keepTableSpelling(),
		customdiff.Keyed("column").When(resource.RespelledOrUnreadable(sameIndexColumn, indexColumnKeys()...)).Keep(indexColumnKeys()...),
		customdiff.When(resource.RespelledOrUnreadable(sameIndexFilter, "where")).Keep("where"),
		customdiff.When(resource.Respelled(sameParameters, "storage_parameters")).Keep("storage_parameters"),
	}
}

// sameIndexColumn looks for a stored key that both spellings mean, because only the server knows a key's default operator class.
func sameIndexColumn(ctx context.Context, c resource.Comparison) (bool, error) {
	prior, planned := decodeIndexColumn(c.Prior), decodeIndexColumn(c.Planned)
	if prior == planned {
		return true, nil
	}
	if len(sqltext.Collations(planned.Expression)) < len(sqltext.Collations(prior.Expression)) {
		return false, nil
	}
	if prior.Descending != planned.Descending || prior.NullsFirst != planned.NullsFirst || prior.Name != "" && planned.Name != "" && prior.Name != planned.Name {
		return false, nil
	}
	found, err := postgres.ReadIndex(ctx, c.Reader, decodeIndexName(c.Stored))
	for position := 0; err == nil && position < len(found.Columns); position++ {
		var isPrior bool
		if isPrior, err = postgres.HasColumn(ctx, c.Reader, found, position, prior); isPrior {
			return postgres.HasColumn(ctx, c.Reader, found, position, planned)
		}
	}
	return false, err
}

func sameIndexFilter(ctx context.Context, c resource.Comparison) (bool, error) {
	if c.Prior.Text("where") == "" || c.Planned.Text("where") == "" {
		return false, nil
	}
	found, err := postgres.ReadIndex(ctx, c.Reader, decodeIndexName(c.Stored))
	switch {
	case err != nil:
		return false, err
	case found.Locked:
		return false, pgerror.ErrTableLocked
	}
	return postgres.SameExpression(ctx, c.Reader, found.Database, found.On(), found.Where, c.Planned.Text("where"))
}

// encodeIndexColumns keeps each block as it is written while the server agrees with the block.
func encodeIndexColumns(ctx context.Context, c *resource.Call, written indexModel, found postgres.Index) ([]attribute.Map, error) {
	blocks := attribute.Each(found.Columns, encodeIndexColumn)
	for i := range min(len(blocks), len(written.Columns)) {
		if same, err := c.Presuming(postgres.HasColumn(ctx, c.Reader, found, i, written.Columns[i])); err != nil {
			return nil, err
		} else if same {
			blocks[i] = written.writtenColumns[i]
		}
	}
	return blocks, nil
}

func encodeIndexColumn(k postgres.IndexColumn) attribute.Map {
	block := attribute.Map{"name": k.Name, "expression": k.Expression, "operator_class": k.OperatorClass, "order": "", "nulls": ""}
	if k.OwnCollation {
		block["name"], block["expression"] = "", k.WithCollation()
	}
	if k.Descending {
		block["order"] = "desc"
	}
	if k.NullsFirst && !k.Descending {
		block["nulls"] = "first"
	} else if k.Descending && !k.NullsFirst {
		block["nulls"] = "last"
	}
	return block
}

func keepParameterSpellings(written, stored postgres.Pairs) map[string]string {
	kept, _ := keepPairSpellings(written, stored, func(_, a, b string) (bool, error) { return postgres.SameParameter(a, b), nil })
	return kept
}
