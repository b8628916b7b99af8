// Package attr has the values of attributes, with their unknown parts, and the keys and addresses that lead to them.
package attr
