resource "postgresql_role" "app" {
  name     = "app"
  login    = true
  password = "throwaway-Secret-0"
}

resource "postgresql_grant" "g" {
  database    = "postgres"
  schema      = "public"
  object_type = "table"
  role        = postgresql_role.app.name
  objects     = ["docs"]
  privileges  = ["SELECT"]
}
