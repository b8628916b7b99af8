resource "example_machine" "web" {
  name = "web"
}
