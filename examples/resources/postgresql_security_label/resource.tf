resource "postgresql_security_label" "kind" {
  label_provider = "anylabel"
  object_type    = "column"
  object_name    = "public.apples.kind"
  label          = "MASKED"
}
