# database.name
terraform import postgresql_extension.citext postgres.citext
