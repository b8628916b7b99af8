resource "postgresql_role" "crew" {
  name = "crew"
}

resource "postgresql_role" "picker" {
  name              = "picker"
  login             = true
  roles             = [postgresql_role.crew.name]
  search_path       = ["$user", "barn"]
  statement_timeout = 30000
  valid_until       = "2099-01-01T00:00:00Z"
}

# Anybody else who is made a member is removed by the next apply.
resource "postgresql_role" "auditors" {
  name    = "auditors"
  members = [postgresql_role.inspector.name]
}

resource "postgresql_role" "inspector" {
  name = "inspector"
}
