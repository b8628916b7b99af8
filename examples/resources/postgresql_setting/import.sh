# role.database.name, with * for the one that is left out
terraform import postgresql_setting.memory 'picker.*.work_mem'
