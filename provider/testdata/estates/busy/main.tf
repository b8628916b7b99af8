import {
  to = postgresql_database.shop
  id = "shop"
}

resource "postgresql_database" "shop" {
  name                   = "shop"
  owner                  = "keeper"
  alter_object_ownership = true
}

resource "postgresql_role" "departed" {
  name = "departed"
}

resource "postgresql_extension" "citext" {
  database     = "shop"
  name         = "citext"
  drop_cascade = true
}

resource "postgresql_schema" "kinds" {
  database     = "shop"
  name         = "kinds"
  drop_cascade = true
}

resource "postgresql_function" "audit" {
  database     = "shop"
  name         = "audit"
  returns      = "trigger"
  body         = "BEGIN RETURN NULL; END"
  drop_cascade = true
}

resource "postgresql_index" "picks_old" {
  database = "shop"
  table    = "picks"
  name     = "picks_old"
  column { name = "id" }
}

resource "postgresql_index" "report_old" {
  database     = "shop"
  table        = "report"
  name         = "report_old"
  concurrently = false
  column { name = "id" }
}

resource "postgresql_index" "hot_tags" {
  database = "shop"
  table    = "hot"
  name     = "hot_tags"
  method   = "gin"
  column { name = "tags" }
}
