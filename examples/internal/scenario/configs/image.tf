variable "name" { default = "base" }
variable "labels" { default = { team = "web" } }
variable "disks" { default = [{ size = 10, mounts = ["/", "/var"] }] }

resource "example_image" "base" {
  name   = var.name
  labels = var.labels

  dynamic "disk" {
    for_each = var.disks
    content {
      size   = disk.value.size
      mounts = disk.value.mounts
    }
  }

  lifecycle {
    create_before_destroy = true
  }
}
