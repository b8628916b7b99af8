// Package ledger is what the server remembers: in the ledger from one resource's call to another's, and in a stamp from a resource's plan to its apply.
package ledger
