resource "postgresql_role" "picker" {
  name = "picker"
}

resource "postgresql_row_security" "apples" {
  table = "apples"

  policy {
    name  = "own_kind"
    roles = [postgresql_role.picker.name]
    using = "kind = current_setting('orchard.kind')"
  }

  policy {
    name        = "kind_required"
    command     = "insert"
    restrictive = true
    with_check  = "kind IS NOT NULL"
  }
}
