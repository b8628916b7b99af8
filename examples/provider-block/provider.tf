terraform {
  required_providers {
    postgresql = {
      source = "registry.terraform.io/terraformproviderpostgresql/postgresql"
    }
  }
}

# The port and the password come from PGPORT and PGPASSWORD.
provider "postgresql" {
  host     = "127.0.0.1"
  username = "postgres"
  sslmode  = "require"
}
