package executor

import (
	"context"
	"sync"
)

// KeyedMutex is one mutex for each key. Its zero value is ready for use.
type KeyedMutex[K comparable] struct {
	mu     sync.Mutex
	tokens map[K]chan struct{}
}

// Lock waits for the key's mutex, or for ctx to end. Calling unlock again does nothing.
func (m *KeyedMutex[K]) Lock(ctx context.Context, key K) (unlock func(), err error) {
	m.mu.Lock()
	if m.tokens == nil {
		m.tokens = map[K]chan struct{}{}
	}
	if m.tokens[key] == nil {
		m.tokens[key] = make(chan struct{}, 1)
	}
	token := m.tokens[key]
	m.mu.Unlock()
	select {
	case token <- struct{}{}:
		return sync.OnceFunc(func() { <-token }), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
