# database.name. Put a name that holds a dot in double quotes: 'postgres."barn.east"'
terraform import postgresql_schema.barn postgres.barn
