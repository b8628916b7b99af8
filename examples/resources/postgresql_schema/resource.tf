resource "postgresql_schema" "barn" {
  name    = "barn"
  comment = "What has been picked"
}
