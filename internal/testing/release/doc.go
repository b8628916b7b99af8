// Package release holds the tests that install the provider and the toolkit the way users do, from outside the checkout.
// Those that compile the provider afresh run only under `make test-release`.
package release
