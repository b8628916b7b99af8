resource "postgresql_function" "weigh" {
  name       = "weigh"
  language   = "sql"
  returns    = "numeric"
  volatility = "IMMUTABLE"
  settings   = { search_path = "pg_catalog" }
  body       = "SELECT crates * 18.5"

  arg {
    name    = "crates"
    type    = "int"
    default = "1"
  }
}
