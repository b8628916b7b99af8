resource "postgresql_role" "grower" {
  name = "grower"
}

resource "postgresql_role" "picker" {
  name = "picker"
}

resource "postgresql_default_privileges" "read" {
  role        = postgresql_role.picker.name
  owner       = postgresql_role.grower.name
  database    = "postgres"
  schema      = "public"
  object_type = "table"
  privileges  = ["SELECT"]
}
