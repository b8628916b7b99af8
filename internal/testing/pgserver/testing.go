package pgserver

import "testing"

// ForTest starts a server that lasts as long as the test, and fails the test if it cannot.
func ForTest(tb testing.TB, options Options) *Server {
	tb.Helper()
	server, err := Start(tb.Context(), options)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := server.Close(); err != nil {
			tb.Errorf("removing the server: %v", err)
		}
	})
	return server
}
