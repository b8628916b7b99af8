resource "postgresql_role" "picker" {
  name = "picker"
}

resource "postgresql_setting" "memory" {
  role  = postgresql_role.picker.name
  name  = "work_mem"
  value = "64MB"
}

resource "postgresql_setting" "path" {
  role     = postgresql_role.picker.name
  database = "postgres"
  name     = "search_path"
  value    = "barn, public"
}
