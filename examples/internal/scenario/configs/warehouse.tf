variable "region" { default = "eu" }
variable "roles" { default = ["analyst"] }

resource "example_warehouse" "sales" {
  name   = "sales"
  region = var.region
}

resource "example_grant" "usage" {
  for_each  = toset(var.roles)
  warehouse = example_warehouse.sales.name
  role      = each.key
}
