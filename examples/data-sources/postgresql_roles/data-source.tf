data "postgresql_roles" "all" {}

output "found" {
  value = [for role in data.postgresql_roles.all.roles : role.name if role.superuser]
}
