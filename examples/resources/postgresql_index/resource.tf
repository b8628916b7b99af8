resource "postgresql_index" "by_kind" {
  table = "apples"
  name  = "apples_by_kind"
  where = "kind IS NOT NULL"

  column {
    expression = "lower(kind)"
  }
  column {
    name  = "id"
    order = "desc"
  }
}
