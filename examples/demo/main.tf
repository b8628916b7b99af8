# make demo applies this to a throwaway server, breaks things behind Terraform's back, and plans again.

terraform {
  required_providers {
    postgresql = { source = "registry.terraform.io/terraformproviderpostgresql/postgresql" }
  }
}

# The server and the login come from PGHOST, PGPORT, PGUSER, PGPASSWORD and PGSSLMODE.
provider "postgresql" {}

resource "postgresql_publication" "harvest" {
  name   = "harvest"
  tables = ["public.apples"]
}

resource "postgresql_replication_slot" "feed" {
  name       = "orchard_feed"
  plugin     = "pgoutput"
  depends_on = [postgresql_publication.harvest]
}

variable "publisher" {
  description = "The publisher's connection string. In the demo it is the same server."
  sensitive   = true
}

variable "on_gap" {
  description = "What to do about the changes that a lost slot has taken with it."
  type        = string
  default     = null
}

resource "postgresql_subscription" "depot" {
  name         = "depot"
  database     = "depot"
  conninfo     = var.publisher
  publications = [postgresql_publication.harvest.name]
  create_slot  = false
  slot_name    = postgresql_replication_slot.feed.name
  on_gap       = var.on_gap
}

resource "postgresql_role" "picker" {
  name = "picker"
}

variable "encoding" {
  description = "The database's encoding. Changing it replaces the database."
  default     = "SQL_ASCII"
}

resource "postgresql_database" "orchard" {
  name     = "orchard"
  encoding = var.encoding
}

resource "postgresql_schema" "barn" {
  name     = "barn"
  database = postgresql_database.orchard.name
}

resource "postgresql_grant" "usage" {
  database    = postgresql_database.orchard.name
  schema      = postgresql_schema.barn.name
  role        = postgresql_role.picker.name
  object_type = "schema"
  privileges  = ["USAGE"]
}
