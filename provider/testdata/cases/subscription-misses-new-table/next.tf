provider "postgresql" {
  alias    = "publisher"
  host     = "127.0.0.1"
  port     = 55432
  username = "postgres"
  password = "lab-password"
  sslmode  = "disable"
}

resource "postgresql_publication" "p" {
  provider = postgresql.publisher
  name     = "p"
  tables   = ["public.t", "public.u"]
}

resource "postgresql_replication_slot" "s" {
  provider   = postgresql.publisher
  name       = "feed"
  plugin     = "pgoutput"
  depends_on = [postgresql_publication.p]
}

resource "postgresql_subscription" "s" {
  name         = "s"
  conninfo     = "host=127.0.0.1 port=55432 user=postgres password=lab-password dbname=postgres"
  publications = [postgresql_publication.p.name]
  create_slot  = false
  slot_name    = postgresql_replication_slot.s.name
}
