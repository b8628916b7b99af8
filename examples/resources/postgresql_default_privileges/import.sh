# role.database.owner.object_type[.schema]
terraform import postgresql_default_privileges.read picker.postgres.grower.table.public
