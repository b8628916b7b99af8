data "postgresql_sequences" "all" {
  database = "postgres"
}

output "found" {
  value = [for s in data.postgresql_sequences.all.sequences : s.object_name if s.data_type == "integer"]
}
