data "postgresql_tables" "plain" {
  database    = "postgres"
  schemas     = ["public"]
  table_types = ["BASE TABLE"]
}

output "found" {
  value = data.postgresql_tables.plain.tables[*].object_name
}
