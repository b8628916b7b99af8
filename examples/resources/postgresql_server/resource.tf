resource "postgresql_extension" "fdw" {
  name = "postgres_fdw"
}

resource "postgresql_server" "depot" {
  server_name = "depot"
  fdw_name    = postgresql_extension.fdw.name
  options     = { host = "depot.example.com", dbname = "stock" }
}
