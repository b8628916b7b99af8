# database[.schema]
terraform import postgresql_access.public postgres.public
