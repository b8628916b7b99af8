resource "postgresql_publication" "harvest" {
  name          = "harvest"
  publish_param = ["insert"]

  table {
    name    = "public.apples"
    columns = ["id", "kind"]
    where   = "kind <> 'windfall'"
  }
}
