// Package release holds the tests that install the provider and the toolkit the way users do, from
// outside the checkout. They compile everything afresh, so they run only under `make test-release`.
package release
