# The ID is the server's name.
terraform import postgresql_server.depot depot
