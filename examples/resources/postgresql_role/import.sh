# The ID is the role's name. A password cannot be imported.
terraform import postgresql_role.picker picker
