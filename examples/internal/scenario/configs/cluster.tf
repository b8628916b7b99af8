variable "node_type" { default = null }
variable "settings" { default = "{\"swap\":false}" }
variable "auto_scale" { default = [{ min = 2, max = 0 }] }

resource "example_cluster" "main" {
  node_type = var.node_type
  settings  = var.settings

  dynamic "auto_scale" {
    for_each = var.auto_scale
    content {
      min = auto_scale.value.min
      max = auto_scale.value.max
    }
  }
}
