package provider

import "sync"

// renames remembers what this apply has renamed. Under create_before_destroy a dependant is deleted after its parent's
// update, with the old name in its state, and would take its object for gone.
type renames struct {
	mu       sync.Mutex
	newNames map[oldName]string
}

// oldName has a database only for a schema, and then that database's new name.
type oldName struct{ kind, database, name string }

func (r *renames) record(kind string, o *object) {
	if !o.data.HasChange("name") {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.newNames == nil {
		r.newNames = map[oldName]string{}
	}
	r.newNames[oldName{kind, o.text("database"), o.prior().text("name")}] = o.text("name")
}

// apply brings an object's references up to date. The database must come before the schema among its keys.
func (r *renames) apply(o *object, keys []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, key := range keys {
		old := oldName{kind: referenceKind(key), name: o.text(key)}
		if old.kind == schemaKind {
			old.database = o.text("database")
		}
		if name, ok := r.newNames[old]; ok {
			o.set(attributes{key: name})
		}
	}
}

func referenceKind(key string) string {
	switch key {
	case "role", "grant_role", "owner", "user_name":
		return roleKind
	case "database":
		return databaseKind
	case "schema":
		return schemaKind
	}
	return ""
}
