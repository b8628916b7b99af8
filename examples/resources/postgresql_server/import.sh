# [database.]server_name
terraform import postgresql_server.depot depot
