# label_provider.object_type.object_name
terraform import postgresql_security_label.kind anylabel.column.public.apples.kind
