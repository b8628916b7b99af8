# database.name. Put a name that holds a dot in double quotes: 'postgres."barn.east"'
# policy blocks are not imported: the first apply records them, and sends nothing that is already granted.
terraform import postgresql_schema.barn postgres.barn
