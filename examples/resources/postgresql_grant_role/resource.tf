resource "postgresql_role" "picker" {
  name = "picker"
}

resource "postgresql_grant_role" "monitor" {
  role       = postgresql_role.picker.name
  grant_role = "pg_monitor"
}
