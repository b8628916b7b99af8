# database.name. create_slot is taken to be true if the slot has the subscription's name.
terraform import postgresql_subscription.inflow postgres.inflow
