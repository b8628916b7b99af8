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
