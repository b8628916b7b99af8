# database.name
terraform import postgresql_replication_slot.feed postgres.feed
