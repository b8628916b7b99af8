// Package protocol works on Terraform's own values, paths and diagnostics, as the server gets and returns them.
package protocol
