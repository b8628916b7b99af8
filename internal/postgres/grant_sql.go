package postgres

func (change grantChange) queue(tx *transaction, w work) {
	if change.Creator != "" {
		tx.exec(defaultPrivilegesSQL(change.Grant, w.step))
		return
	}
	if w.step.grantor != "" {
		tx.exec("SET LOCAL ROLE " + identifier(w.step.grantor))
		defer tx.exec("SET LOCAL role TO DEFAULT")
	}
	role, keyword := identifier(change.Role), change.Type.keyword()
	switch {
	case w.everything:
		tx.exec(w.step.sql(role, "ALL "+keyword+"S IN SCHEMA "+identifier(change.Schema), ""))
	case change.Type == OnColumn:
		for _, column := range w.objects {
			tx.exec(w.step.sql(role, "TABLE "+identifier(change.Schema, column.name), identifier(column.detail)))
		}
	default:
		tx.exec(w.step.sql(role, keyword+" "+joinEach(w.objects, ", ", change.spell), ""))
	}
}

func (change grantChange) spell(object securable) string {
	switch {
	case object.kind.IsRoutine():
		return identifier(change.Schema, object.name) + "(" + object.detail + ")"
	case change.inSchema():
		return identifier(change.Schema, object.name)
	}
	return identifier(object.name)
}

// keepColumns grants again what a revoke on a table also takes from its columns, where other grants may have put it.
func (change grantChange) keepColumns(tx *transaction, todo []work, columns []securables) {
	revoked := map[string]Privileges{}
	for _, w := range todo {
		for _, table := range w.objects {
			if w.step.revoke && len(columns) > 0 {
				revoked[table.name] |= w.step.privileges
			}
		}
	}
	for _, group := range columns {
		for i, table := range group.Names {
			for _, s := range group.ACL.access(change.Role).within(revoked[table]).grantSteps() {
				tx.exec(s.sql(identifier(change.Role), "TABLE "+identifier(change.Schema, table), identifier(group.Details[i])))
			}
		}
	}
}
