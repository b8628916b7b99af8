variable "size" { default = 20 }
variable "snapshot" { default = "monday" }

resource "example_volume" "data" {
  size     = var.size
  snapshot = var.snapshot
}
