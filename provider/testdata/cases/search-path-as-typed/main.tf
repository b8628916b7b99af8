resource "postgresql_role" "mira" {
  name        = "mira"
  login       = true
  password    = "throwaway-Secret-0"
  search_path = ["\"$user\"", "public"]
}
resource "postgresql_role" "otto" {
  name        = "otto"
  login       = true
  password    = "throwaway-Secret-0"
  search_path = ["sales, hr"]
}
