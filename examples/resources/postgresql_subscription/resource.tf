variable "publisher" {
  type      = string
  sensitive = true
}

resource "postgresql_subscription" "inflow" {
  name         = "inflow"
  conninfo     = var.publisher
  publications = ["harvest"]
}
