resource "postgresql_role" "picker" {
  name = "picker"
}

# Nobody else may do anything in the schema, PUBLIC included.
resource "postgresql_access" "public" {
  database = "postgres"
  schema   = "public"

  grant {
    role       = postgresql_role.picker.name
    privileges = ["USAGE"]
    tables     = ["SELECT"]
  }

  grant {
    role    = postgresql_role.picker.name
    objects = ["apples"]
    tables  = ["INSERT", "UPDATE"]
  }
}
