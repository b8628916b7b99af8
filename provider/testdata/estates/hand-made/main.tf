import {
  to = postgresql_role.crew
  id = "crew"
}

import {
  to = postgresql_role.picker
  id = "Picker"
}

import {
  to = postgresql_grant_role.picker
  id = "Picker.crew"
}

import {
  to = postgresql_setting.work_mem
  id = "Picker.*.work_mem"
}

import {
  to = postgresql_security_label.picker
  id = "anylabel.role.Picker"
}

import {
  to = postgresql_database.orchard
  id = "orchard"
}

import {
  to = postgresql_grant.closed
  id = "public.orchard.database"
}

import {
  to = postgresql_grant.read
  id = "crew.orchard.table.barn"
}

import {
  to = postgresql_grant.write
  id = "Picker.orchard.table.barn.pears"
}

import {
  to = postgresql_access.shed
  id = "orchard.shed"
}

import {
  to = postgresql_default_privileges.closed
  id = "public.orchard.crew.function"
}

import {
  to = postgresql_schema.barn
  id = "orchard.barn"
}

import {
  to = postgresql_extension.fdw
  id = "orchard.postgres_fdw"
}

import {
  to = postgresql_server.far
  id = "orchard.far"
}

import {
  to = postgresql_user_mapping.crew
  id = "orchard.crew.far"
}

import {
  to = postgresql_index.by_kind
  id = "orchard.barn.by_kind"
}

import {
  to = postgresql_function.weigh
  id = "orchard.barn.weigh(text)"
}

import {
  to = postgresql_row_security.apples
  id = "orchard.barn.apples"
}

import {
  to = postgresql_publication.harvest
  id = "orchard.harvest"
}

import {
  to = postgresql_publication.everything
  id = "orchard.everything"
}

import {
  to = postgresql_subscription.inflow
  id = "orchard.inflow"
}

import {
  to = postgresql_replication_slot.feed
  id = "orchard.feed"
}

import {
  to = postgresql_physical_replication_slot.standby
  id = "standby"
}
