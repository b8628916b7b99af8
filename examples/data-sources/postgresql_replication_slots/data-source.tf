data "postgresql_replication_slots" "all" {}

check "no_lost_slots" {
  assert {
    condition     = !contains(data.postgresql_replication_slots.all.slots[*].wal_status, "lost")
    error_message = "A replication slot has lost its WAL."
  }
}

output "found" {
  value = data.postgresql_replication_slots.all.slots[*].name
}
