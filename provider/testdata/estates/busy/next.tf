resource "postgresql_database" "shop" {
  name                   = "shop"
  owner                  = "heir"
  alter_object_ownership = true
}

resource "postgresql_index" "picks_new" {
  database = "shop"
  table    = "picks"
  name     = "picks_new"
  column { name = "id" }
}

resource "postgresql_index" "report_blocking" {
  database     = "shop"
  table        = "report"
  name         = "report_blocking"
  concurrently = false
  column { name = "id" }
}

resource "postgresql_index" "hot_tags" {
  database           = "shop"
  table              = "hot"
  name               = "hot_tags"
  method             = "gin"
  storage_parameters = { fastupdate = "off" }
  column { name = "tags" }
}

resource "postgresql_publication" "outflow" {
  database      = "shop"
  name          = "outflow"
  tables        = ["hot"]
  publish_param = ["insert"]
}

resource "postgresql_security_label" "hot" {
  label_provider = "anylabel"
  object_type    = "table"
  object_name    = "hot"
  label          = "MASKED"
}
