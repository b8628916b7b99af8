resource "postgresql_replication_slot" "feed" {
  name   = "feed"
  plugin = "pgoutput"
}
