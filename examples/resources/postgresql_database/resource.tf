resource "postgresql_role" "keeper" {
  name = "keeper"
}

resource "postgresql_database" "orchard" {
  name             = "orchard"
  owner            = postgresql_role.keeper.name
  connection_limit = 50
}
