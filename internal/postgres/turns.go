package postgres

import (
	"context"
	"sync"
)

// turns is a mutex per name, whose waiters give up when their context ends.
type turns struct {
	mu     sync.Mutex
	tokens map[string]chan struct{}
}

func (t *turns) take(ctx context.Context, name string) (done func(), err error) {
	t.mu.Lock()
	if t.tokens == nil {
		t.tokens = map[string]chan struct{}{}
	}
	if t.tokens[name] == nil {
		t.tokens[name] = make(chan struct{}, 1)
	}
	token := t.tokens[name]
	t.mu.Unlock()
	select {
	case token <- struct{}{}:
		return func() { <-token }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
