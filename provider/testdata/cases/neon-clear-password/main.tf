resource "postgresql_role" "app" {
  name     = "app"
  login    = true
  password = "throwaway-Secret-0"
}
