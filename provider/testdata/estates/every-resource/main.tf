# Every resource. With changed = true, each one that can is updated, renamed or replaced.
variable "changed" { default = false }
variable "superuser" { type = bool }

resource "terraform_data" "later" {
  input = var.changed ? 8 : 7
}

resource "postgresql_role" "keeper" {
  name = "keeper"
}

resource "postgresql_role" "crew" {
  name = var.changed ? "gang" : "crew"
}

resource "postgresql_role" "picker" {
  name             = "picker"
  login            = true
  password         = var.changed ? "second-Secret" : "first-Secret"
  connection_limit = terraform_data.later.output
  roles            = [postgresql_role.crew.name]
  search_path      = var.changed ? ["barn"] : ["sales"]
}

resource "postgresql_grant_role" "keeper" {
  role              = postgresql_role.keeper.name
  grant_role        = postgresql_role.crew.name
  with_admin_option = var.changed
}

resource "postgresql_database" "main" {
  name             = var.changed ? "grove" : "orchard"
  owner            = postgresql_role.keeper.name
  connection_limit = var.changed ? 30 : 20
}

resource "postgresql_database" "scratch" {
  name     = "scratch"
  encoding = var.changed ? "LATIN1" : "UTF8"
}

resource "postgresql_schema" "scratch" {
  name     = "notes"
  database = postgresql_database.scratch.name
}

resource "postgresql_grant" "scratch_public" {
  role        = "public"
  database    = postgresql_database.scratch.name
  schema      = "public"
  object_type = "schema"
  privileges  = []
}

resource "postgresql_schema" "barn" {
  name         = var.changed ? "shed" : "barn"
  database     = postgresql_database.main.name
  owner        = postgresql_role.keeper.name
  comment      = var.changed ? "it's new" : "old"
  drop_cascade = true
}

resource "postgresql_extension" "citext" {
  name     = "citext"
  database = "shop"
  schema   = var.changed && var.superuser ? "sales" : "public"
}

resource "postgresql_function" "weigh" {
  name     = "weigh"
  database = postgresql_database.main.name
  schema   = postgresql_schema.barn.name
  owner    = postgresql_role.keeper.name
  returns  = "int"
  body     = "BEGIN\n  RETURN ${var.changed ? 2 : 1};\nEND"
  arg {
    name = "kilos"
    type = "int"
  }
}

resource "postgresql_grant" "weigh" {
  role        = postgresql_role.crew.name
  database    = postgresql_database.main.name
  schema      = postgresql_schema.barn.name
  object_type = "function"
  objects     = [postgresql_function.weigh.name]
  privileges  = ["EXECUTE"]

  with_grant_option = var.changed
}

resource "postgresql_grant" "connect" {
  role        = postgresql_role.crew.name
  database    = postgresql_database.main.name
  object_type = "database"
  privileges  = var.changed ? ["CONNECT", "CREATE"] : ["CONNECT", "TEMPORARY"]
}

resource "postgresql_grant" "usage" {
  role        = postgresql_role.crew.name
  database    = postgresql_database.main.name
  schema      = postgresql_schema.barn.name
  object_type = "schema"
  privileges  = ["USAGE"]
}

resource "postgresql_grant" "read" {
  role        = postgresql_role.crew.name
  database    = "shop"
  schema      = "sales"
  object_type = "table"
  privileges  = var.changed ? ["SELECT", "INSERT"] : ["SELECT", "DELETE"]
}

resource "postgresql_default_privileges" "read" {
  role        = postgresql_role.crew.name
  database    = postgresql_database.main.name
  schema      = postgresql_schema.barn.name
  owner       = postgresql_role.keeper.name
  object_type = "table"
  privileges  = var.changed ? ["UPDATE"] : ["SELECT"]
}

resource "postgresql_setting" "memory" {
  role     = postgresql_role.picker.name
  database = postgresql_database.main.name
  name     = "work_mem"
  value    = var.changed ? "8MB" : "4MB"
}

resource "postgresql_index" "apples" {
  database           = "shop"
  schema             = "sales"
  table              = "apples"
  name               = var.changed ? "apples_by_kind" : "by_kind"
  storage_parameters = { fillfactor = var.changed ? 80 : 70 }
  column { name = "kind" }
}

resource "postgresql_index" "picks" {
  database = "shop"
  schema   = "sales"
  table    = "picks"
  name     = "picks_by_kind"
  column { name = "kind" }
}

resource "postgresql_index" "pears" {
  database = "shop"
  schema   = "sales"
  table    = "pears"
  name     = "ripe"
  where    = var.changed ? "ID>2" : "ID>1"
  column { name = "kind" }
}

resource "postgresql_publication" "harvest" {
  name     = "harvest"
  database = "shop"
  tables   = var.changed ? ["sales.pears"] : ["sales.apples"]
}

resource "postgresql_server" "far" {
  server_name = var.changed ? "distant" : "far"
  fdw_name    = "postgres_fdw"
  options     = { dbname = var.changed ? "two" : "one" }
}

resource "postgresql_user_mapping" "picker" {
  server_name = postgresql_server.far.server_name
  user_name   = postgresql_role.picker.name
  options     = { user = "remote", password = var.changed ? "second-Secret" : "first-Secret" }
}

resource "postgresql_security_label" "picker" {
  label_provider = "anylabel"
  object_type    = "role"
  object_name    = postgresql_role.picker.name
  label          = var.changed ? "HIDDEN" : "MASKED"
}

resource "postgresql_replication_slot" "feed" {
  count  = var.superuser ? 1 : 0
  name   = var.changed ? "stream" : "feed"
  plugin = "pgoutput"
}

resource "postgresql_physical_replication_slot" "standby" {
  count = var.superuser ? 1 : 0
  name  = var.changed ? "replica" : "standby"
}

resource "postgresql_subscription" "inflow" {
  count        = var.superuser ? 1 : 0
  name         = "inflow"
  conninfo     = "host=127.0.0.1 port=55432 user=postgres dbname=postgres password=${var.changed ? "second-Secret" : "first-Secret"}"
  publications = var.changed ? ["outflow", "more"] : ["outflow"]
}
