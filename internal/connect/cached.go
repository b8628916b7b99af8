package connect

import "sync"

// cached keeps the first value that is built without an error. Unlike
// sync.OnceValues it tries again after a failure: a certificate file may be
// written later in the same apply, and one caller's context may have ended.
type cached[T comparable] struct {
	mu    sync.Mutex
	value T
}

func (c *cached[T]) get(build func() (T, error)) (T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var none T
	if c.value == none {
		value, err := build()
		if err != nil {
			return none, err
		}
		c.value = value
	}
	return c.value, nil
}
