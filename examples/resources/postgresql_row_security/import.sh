# database.schema.table
terraform import postgresql_row_security.apples postgres.public.apples
