data "postgresql_databases" "all" {}

output "found" {
  value = [for d in data.postgresql_databases.all.databases : d.name if d.status == "valid" && !d.is_template]
}
