resource "postgresql_role" "picker" {
  name = "picker"
}

# Every table and view now in the schema.
resource "postgresql_grant" "read" {
  role        = postgresql_role.picker.name
  database    = "postgres"
  schema      = "public"
  object_type = "table"
  privileges  = ["SELECT"]
}

resource "postgresql_grant" "relabel" {
  role        = postgresql_role.picker.name
  database    = "postgres"
  schema      = "public"
  object_type = "column"
  objects     = ["apples"]
  columns     = ["kind"]
  privileges  = ["UPDATE"]
}

# Everybody may use a language or a type until that is revoked.
resource "postgresql_grant" "no_plpgsql" {
  role        = "public"
  database    = "postgres"
  object_type = "language"
  objects     = ["plpgsql"]
  privileges  = []
}

resource "postgresql_grant" "store" {
  role        = postgresql_role.picker.name
  database    = "postgres"
  object_type = "tablespace"
  objects     = ["pg_default"]
  privileges  = ["CREATE"]
}
