// Package truth is logic with three values, for conditions that may not be known until apply.
package truth
