package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
)

// table stores the objects of one type. A type's quirks are its hooks, which are all optional.
type table[T any] struct {
	rows    map[string]T
	created int

	onCreate func(object *T) error
	onUpdate func(prior T, object *T) error // Without it there is no update call.
	onRead   func(object *T)
	onDelete func(object T) error
}

type identifiable[T any] interface {
	*T
	identify(id string)
}

// route serves a table at /name.
func route[T any, P identifiable[T]](s *Server, name string, t *table[T]) {
	t.rows = map[string]T{}
	handle(s, "GET /"+name, func(*http.Request) ([]T, error) { return t.list(), nil })
	handle(s, "GET /"+name+"/{id}", func(r *http.Request) (T, error) { return t.get(r.PathValue("id")) })
	handle(s, "POST /"+name, func(r *http.Request) (object T, err error) {
		if err = json.NewDecoder(r.Body).Decode(&object); err == nil && t.onCreate != nil {
			err = t.onCreate(&object)
		}
		if err != nil {
			return object, err
		}
		t.created++
		id := fmt.Sprintf("%s-%d", name, t.created)
		P(&object).identify(id)
		t.rows[id] = object
		return t.get(id)
	})
	handle(s, "PUT /"+name+"/{id}", func(r *http.Request) (object T, err error) {
		if t.onUpdate == nil {
			return object, errors.New("there is no update call")
		}
		id := r.PathValue("id")
		prior, err := t.get(id)
		if err := errors.Join(err, json.NewDecoder(r.Body).Decode(&object)); err != nil {
			return object, err
		}
		if err := t.onUpdate(prior, &object); err != nil {
			return object, err
		}
		P(&object).identify(id)
		t.rows[id] = object
		return t.get(id)
	})
	handle(s, "DELETE /"+name+"/{id}", func(r *http.Request) (T, error) {
		object, err := t.get(r.PathValue("id"))
		if err == nil && t.onDelete != nil {
			err = t.onDelete(object)
		}
		delete(t.rows, r.PathValue("id"))
		return object, err
	})
}

func (t *table[T]) get(id string) (T, error) {
	object, ok := t.rows[id]
	if !ok {
		return object, ErrNotFound
	}
	if t.onRead != nil {
		t.onRead(&object)
	}
	return object, nil
}

func (t *table[T]) list() []T {
	var objects []T
	for _, id := range slices.Sorted(maps.Keys(t.rows)) {
		object, _ := t.get(id) // The ID is one of the table's own.
		objects = append(objects, object)
	}
	return objects
}
