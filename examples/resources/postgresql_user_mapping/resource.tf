variable "depot_password" {
  type = string
}

resource "postgresql_extension" "fdw" {
  name = "postgres_fdw"
}

resource "postgresql_server" "depot" {
  server_name = "depot"
  fdw_name    = postgresql_extension.fdw.name
}

resource "postgresql_user_mapping" "everyone" {
  server_name = postgresql_server.depot.server_name
  user_name   = "public"
  options     = { user = "visitor", password = var.depot_password }
}
