# [database.]schema.name(type,type), with the input arguments' types
terraform import postgresql_function.weigh 'postgres.public.weigh(int)'
