# [database.]user_name.server_name
terraform import postgresql_user_mapping.everyone public.depot
