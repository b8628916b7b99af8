data "postgresql_effective_privileges" "writers" {
  database   = "postgres"
  schema     = "public"
  table      = "apples"
  privileges = ["INSERT", "UPDATE", "DELETE", "TRUNCATE"]
}

check "only_the_owner_writes" {
  assert {
    condition     = alltrue([for a in data.postgresql_effective_privileges.writers.access : contains(["owner", "superuser"], a.source)])
    error_message = "These can write to apples: ${join(", ", data.postgresql_effective_privileges.writers.holders)}."
  }
}

output "found" {
  value = data.postgresql_effective_privileges.writers.holders
}
