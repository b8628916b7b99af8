// Package forecast keeps what the statements previewed so far will have done to the server. Terraform plans a parent
// before its dependants, so a dependant's preview can read the server as the dependant's apply will find it.
package forecast

import (
	"cmp"
	"slices"
	"sync"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Forecast is safe for concurrent use. A nil Forecast foresees no change, as suits a refresh and an apply.
type Forecast struct {
	noServer bool

	mu sync.RWMutex
	// byFutureName and byStoredName hold the same entries. In both keys, the database and schema have their future names.
	byFutureName, byStoredName map[statement.Object]*Entry
	created                    map[statement.Object][]*Entry // by kind and container
}

// Entry is what will become of one object.
type Entry struct {
	// Object has the future name.
	statement.Object
	// Stored is the name under which the server has the object now, or "" if the server does not have it.
	Stored string
	// Created and Dropped say that an earlier statement does so.
	Created, Dropped bool
	// Owner is set if an earlier statement names the owner.
	Owner string
	// Joined lists the roles that earlier statements make a role a full member of.
	Joined []string
	// Closed is what earlier statements revoke from PUBLIC on a new object.
	Closed acl.Privileges

	heir *Entry
	// source is the stored database that a new database is a copy of, or "" for an empty database.
	source string
}

// New returns a forecast of no change. With noServer, the server itself is yet to be created, and is taken to be empty.
func New(noServer bool) *Forecast {
	return &Forecast{
		noServer:     noServer,
		byFutureName: map[statement.Object]*Entry{}, byStoredName: map[statement.Object]*Entry{}, created: map[statement.Object][]*Entry{},
	}
}

// HasServer is false if there is no server to ask yet.
func (f *Forecast) HasServer() bool { return f == nil || !f.noServer }

// Record adds the effects of a create or an update.
func (f *Forecast) Record(plan statement.Plan) {
	for _, s := range plan.Statements() {
		f.record(s.Effect)
	}
}

// RecordDelete adds the effects of a delete. A delete runs before its parents change, so it uses their stored names.
func (f *Forecast) RecordDelete(plan statement.Plan) {
	for _, s := range plan.Statements() {
		effect, stored := s.Effect, s.Effect.Object
		effect.Object.Database = f.DatabaseName(stored.Database)
		effect.Object.Schema = f.SchemaName(effect.Object.Database, stored.Schema)
		if inDroppedParent := effect.Object.Database == "" && stored.Database != "" || effect.Object.Schema == "" && stored.Schema != ""; !inDroppedParent {
			f.record(effect)
		}
	}
}

func (f *Forecast) record(effect statement.Effect) {
	if f == nil || effect.Verb == 0 {
		return
	}
	source := ""
	if effect.Template != "" && effect.Template != "template0" {
		source = f.Source(effect.Template)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	object := effect.Object
	if effect.Verb == statement.Creates {
		entry := &Entry{Object: object, Created: true, Owner: effect.To, source: source}
		f.byFutureName[object], f.created[container(object)] = entry, append(f.created[container(object)], entry)
		return
	}
	entry := f.entry(object)
	switch effect.Verb {
	case statement.Drops:
		entry.Dropped, entry.Created, entry.Stored = true, false, ""
	case statement.Renames:
		entry.Name = effect.To
		f.byFutureName[object], f.byFutureName[entry.Object] = &Entry{Object: object, Dropped: true}, entry
	case statement.ChangesOwner:
		entry.Owner = effect.To
	case statement.HandsOver:
		entry.heir = f.entry(statement.Object{Kind: statement.Role, Name: effect.To})
	case statement.Closes:
		entry.Closed |= effect.Privileges
	case statement.Joins:
		entry.Joined = append(slices.Clip(entry.Joined), effect.To)
	}
}

// entry returns the entry for a future name, and adds it for a stored object that has none yet.
func (f *Forecast) entry(object statement.Object) *Entry {
	if f.byFutureName[object] == nil {
		entry := &Entry{Object: object, Stored: object.Name}
		f.byFutureName[object], f.byStoredName[object] = entry, entry
	}
	return f.byFutureName[object]
}

func container(object statement.Object) statement.Object {
	object.Name, object.Arguments = "", ""
	return object
}

// Find returns what is foreseen for the object that will have the given name.
func (f *Forecast) Find(object statement.Object) Entry {
	if f != nil {
		f.mu.RLock()
		defer f.mu.RUnlock()
		if entry := f.byFutureName[object]; entry != nil {
			return *entry
		}
	}
	return Entry{Object: object, Stored: object.Name}
}

// Created lists the new objects of the same kind, database and schema as like.
func (f *Forecast) Created(like statement.Object) []Entry {
	if f == nil {
		return nil
	}
	f.mu.RLock()
	defer f.mu.RUnlock()
	var entries []Entry
	for _, entry := range f.created[container(like)] {
		if entry.Created && f.byFutureName[entry.Object] == entry {
			entries = append(entries, *entry)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Name, b.Name) })
	return entries
}

// Source returns the stored database that has what the named database will hold, or "" if that one will be empty.
func (f *Forecast) Source(database string) string {
	if !f.HasServer() {
		return ""
	}
	entry := f.Find(statement.Object{Kind: statement.Database, Name: database})
	return cmp.Or(entry.Stored, entry.source)
}

// future returns what is foreseen for an object that the server has now.
func (f *Forecast) future(stored statement.Object) Entry {
	if f != nil {
		f.mu.RLock()
		defer f.mu.RUnlock()
		if entry := f.byStoredName[stored]; entry != nil {
			return *entry
		}
	}
	return Entry{Object: stored}
}

// Name returns the future name of an object that the server has now, or "" if the object will have been dropped.
func (f *Forecast) Name(stored statement.Object) string {
	if entry := f.future(stored); !entry.Dropped {
		return entry.Name
	}
	return ""
}

// RoleName is [Forecast.Name] for a role.
func (f *Forecast) RoleName(stored string) string {
	return f.Name(statement.Object{Kind: statement.Role, Name: stored})
}

// DatabaseName is [Forecast.Name] for a database.
func (f *Forecast) DatabaseName(stored string) string {
	return f.Name(statement.Object{Kind: statement.Database, Name: stored})
}

// SchemaName is [Forecast.Name] for a schema, in a database that is given by its future name.
func (f *Forecast) SchemaName(database, stored string) string {
	return f.Name(statement.Object{Kind: statement.Schema, Database: database, Name: stored})
}

// OwnerName returns the role that will own what the stored role owns now.
func (f *Forecast) OwnerName(stored string) string {
	entry := f.future(statement.Object{Kind: statement.Role, Name: stored})
	if entry.heir == nil {
		return entry.Name
	}
	f.mu.RLock()
	defer f.mu.RUnlock()
	heir := entry.heir
	for seen := 0; heir.heir != nil && seen < len(f.byFutureName); seen++ { // Two roles can be each other's heirs.
		heir = heir.heir
	}
	return heir.Name
}
