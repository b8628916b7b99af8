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
  tables   = ["harvest"]
}

resource "postgresql_subscription" "s" {
  name         = "s"
  conninfo     = "host=127.0.0.1 port=55432 user=postgres password=lab-password dbname=postgres"
  publications = [postgresql_publication.p.name]
}
