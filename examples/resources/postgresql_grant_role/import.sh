# role.grant_role
terraform import postgresql_grant_role.monitor picker.pg_monitor
