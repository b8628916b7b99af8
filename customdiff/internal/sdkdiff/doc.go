// Package sdkdiff reads and edits the SDK's diff. It is the only code that touches the SDK's unexported fields, and it writes to them too.
package sdkdiff
