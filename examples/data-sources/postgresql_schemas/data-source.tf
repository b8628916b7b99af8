data "postgresql_schemas" "own" {
  database              = "postgres"
  not_like_all_patterns = ["%_old"]
}

output "found" {
  value = data.postgresql_schemas.own.schemas
}
