# The resources that came after the recorded state.

resource "postgresql_schema" "loft" {
  name     = "loft"
  database = postgresql_database.main.name
}

resource "postgresql_access" "loft" {
  database = postgresql_database.main.name
  schema   = postgresql_schema.loft.name
  grant {
    role       = postgresql_role.crew.name
    privileges = ["USAGE"]
    tables     = var.changed ? ["SELECT", "INSERT"] : ["SELECT"]
  }
}

resource "postgresql_row_security" "pears" {
  database = "shop"
  schema   = "sales"
  table    = "pears"
  policy {
    name  = "ripe"
    using = var.changed ? "kind = 'ripe'" : "true"
  }
}
