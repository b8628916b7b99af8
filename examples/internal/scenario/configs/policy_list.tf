variable "blocks" { default = [["alpha", "read", "eu"], ["beta", "read", "us"]] }

resource "example_policy_list" "main" {
  name = "main"

  dynamic "my_block" {
    for_each = var.blocks
    content {
      attribute1 = my_block.value[0]
      attribute2 = my_block.value[1]
      attribute3 = my_block.value[2]
    }
  }
}
