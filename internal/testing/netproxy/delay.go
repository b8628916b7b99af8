package netproxy

import (
	"bytes"
	"context"
	"io"
	"time"
)

// delayed returns a reader that gives each piece of source's data delay after it arrived. It keeps
// reading meanwhile, so it adds latency without limiting throughput.
func delayed(ctx context.Context, source io.Reader, delay time.Duration) io.Reader {
	if delay == 0 {
		return source
	}
	pieces := make(chan piece, 4096)
	go func() {
		defer close(pieces)
		buffer := make([]byte, 64<<10)
		for {
			n, err := source.Read(buffer)
			select {
			case pieces <- piece{data: bytes.Clone(buffer[:n]), due: time.Now().Add(delay)}:
			case <-ctx.Done():
				return
			}
			if err != nil {
				return
			}
		}
	}()
	return &delayLine{pieces: pieces}
}

type piece struct {
	data []byte
	due  time.Time
}

type delayLine struct {
	pieces <-chan piece
	unread []byte
}

func (d *delayLine) Read(buffer []byte) (int, error) {
	for len(d.unread) == 0 {
		next, open := <-d.pieces
		if !open {
			return 0, io.EOF
		}
		time.Sleep(time.Until(next.due))
		d.unread = next.data
	}
	n := copy(buffer, d.unread)
	d.unread = d.unread[n:]
	return n, nil
}
