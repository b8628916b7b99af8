# database.name
terraform import postgresql_publication.harvest postgres.harvest
