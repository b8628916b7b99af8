# role.database.object_type[.schema][.object...]
# For columns: role.database.column.schema.table.privilege.column...
# Put a name that holds a dot in double quotes.
terraform import postgresql_grant.read picker.postgres.table.public
