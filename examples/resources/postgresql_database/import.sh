# The ID is the database's name.
terraform import postgresql_database.orchard orchard
