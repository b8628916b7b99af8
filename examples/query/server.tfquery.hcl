# Finds everything on a server. Put this file beside a provider block, and run:
#
#   terraform query -generate-config-out=generated.tf
#
# Delete the blocks for what Terraform should not manage. A list stops at 100 results unless its limit is higher.

locals {
  limit = 100000
}

list "postgresql_role" "all" {
  provider = postgresql
  limit    = local.limit
}

list "postgresql_grant_role" "all" {
  provider = postgresql
  limit    = local.limit
}

list "postgresql_database" "all" {
  provider = postgresql
  limit    = local.limit
}

list "postgresql_setting" "all" {
  provider = postgresql
  limit    = local.limit
}

list "postgresql_schema" "all" {
  provider = postgresql
  limit    = local.limit
}

list "postgresql_extension" "all" {
  provider = postgresql
  limit    = local.limit
}

list "postgresql_function" "all" {
  provider = postgresql
  limit    = local.limit
}

list "postgresql_index" "all" {
  provider = postgresql
  limit    = local.limit
}

list "postgresql_server" "all" {
  provider = postgresql
  limit    = local.limit
}

list "postgresql_user_mapping" "all" {
  provider = postgresql
  limit    = local.limit
}

list "postgresql_grant" "all" {
  provider = postgresql
  limit    = local.limit
}

list "postgresql_default_privileges" "all" {
  provider = postgresql
  limit    = local.limit
}

list "postgresql_row_security" "all" {
  provider = postgresql
  limit    = local.limit
}

list "postgresql_security_label" "all" {
  provider = postgresql
  limit    = local.limit
}

list "postgresql_publication" "all" {
  provider = postgresql
  limit    = local.limit
}

list "postgresql_subscription" "all" {
  provider = postgresql
  limit    = local.limit
}

list "postgresql_replication_slot" "all" {
  provider = postgresql
  limit    = local.limit
}

list "postgresql_physical_replication_slot" "all" {
  provider = postgresql
  limit    = local.limit
}

# This says the same as the grants and default privileges of a schema or a database, in one resource for each.
#
# list "postgresql_access" "all" {
#   provider = postgresql
#   limit    = local.limit
# }
