resource "postgresql_role" "clerk" {
  name     = "clerk"
  login    = true
  password = "throwaway-Secret-0"
}
resource "postgresql_setting" "path" {
  role     = postgresql_role.clerk.name
  database = "postgres"
  name     = "search_path"
  value    = ""
}
resource "postgresql_setting" "libs" {
  role  = postgresql_role.clerk.name
  name  = "session_preload_libraries"
  value = ""
}
resource "postgresql_function" "safe" {
  name             = "safe"
  returns          = "integer"
  body             = "BEGIN RETURN 1; END"
  security_definer = true
  settings         = { "search_path" = "" }
}
