# database.schema.name
terraform import postgresql_index.by_kind postgres.public.apples_by_kind
