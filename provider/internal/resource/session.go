package resource

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Session is a configured provider, for one plan or one apply. It is the SDK's meta.
type Session struct {
	executor *executor.Executor
	// forecast is nil unless the plan shows SQL.
	forecast *forecast.Forecast

	adoptionLocks executor.KeyedMutex[instanceKey]
	adopted       instanceMap[bool]
	predecessors  instanceMap[[]postgres.Predecessor]
	successors    instanceMap[[]string]
	// imported has the objects that have been imported, and not yet read.
	imported instanceMap[bool]
	// refreshed has a function that previews the delete of each object in the state, if a plan would show anything about that delete.
	refreshed instanceMap[func(context.Context, *sqlPreview) diag.Diagnostics]
	// closedDatabases has the databases that a list resource could not enter and has already warned of.
	closedDatabases instanceMap[bool]
	// summaries counts the previews of each summary.
	summaries instanceMap[int]
}

// NewSession returns a session whose plans show SQL if it is given a forecast.
func NewSession(e *executor.Executor, f *forecast.Forecast) *Session {
	return &Session{executor: e, forecast: f}
}

// Reader reads the server for a rule.
func (s *Session) Reader() *executor.Reader { return s.executor.Reader() }

// Server is what is known of the server without connecting.
func (s *Session) Server() statement.Server { return s.executor.KnownServer() }

func sessionOf(meta any) *Session {
	s, _ := meta.(*Session)
	return s
}

// instanceKey names an object among those of all resources.
type instanceKey struct{ kind, id string }

// instanceMap is safe for concurrent use. Its zero value is ready for use.
type instanceMap[V any] struct {
	mu     sync.Mutex
	values map[instanceKey]V
}

// update replaces a key's value with the result of change, and returns the previous value.
func (m *instanceMap[V]) update(key instanceKey, change func(V) V) V {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.values == nil {
		m.values = map[instanceKey]V{}
	}
	old := m.values[key]
	m.values[key] = change(old)
	return old
}

func (m *instanceMap[V]) set(key instanceKey, value V) { m.update(key, func(V) V { return value }) }

func (m *instanceMap[V]) get(key instanceKey) V {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.values[key]
}
