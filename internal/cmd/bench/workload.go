package main

import (
	"fmt"
	"strconv"
	"strings"
)

// serverPort stands for the server's port in a configuration.
const serverPort = "SERVER_PORT"

// workload is a configuration, and the server that it is applied to.
type workload struct {
	name   string
	setup  string // a psql script
	config string
	// ourConfig, if set, takes the place of config for all but the incumbent. sameEndState is then a psql script whose
	// output must be the same after each provider's apply.
	ourConfig, sameEndState string
	slots                   int  // replication slots that it needs
	labels                  bool // whether it needs a security label provider
	oursAlone               bool // whether the incumbent lacks its type

	// The resources importType.r0 and so on, importCount of them, are imported by importID.
	importType, importID string
	importCount          int
}

func (w workload) importBlocks() string {
	return repeat(w.importCount, fmt.Sprintf("import {\n to = %s.r#\n id = %q\n}", w.importType, w.importID))
}

// scenario makes workloads of a given size.
type scenario struct {
	sizes     []int
	workloads func(size int) []workload
}

func scenarios() map[string]scenario {
	one := func(shape func(int) workload) func(int) []workload {
		return func(size int) []workload { return []workload{shape(size)} }
	}
	return map[string]scenario{
		"estate":         {[]int{10, 100, 1000}, one(estate)},
		"access":         {[]int{1000}, one(estateWithAccess)},
		"access-roles":   {[]int{125, 500, 2000}, one(accessForManyRoles)},
		"access-tables":  {[]int{5000, 20_000}, one(accessOnManyTables)},
		"big-schema":     {[]int{20_000}, one(bigSchema)},
		"big-server":     {[]int{100_000}, one(bigServer)},
		"many-databases": {[]int{200}, one(manyDatabases)},
		"many-roles":     {[]int{5000}, one(manyRoles)},
		"types":          {[]int{20}, everyType},
	}
}

// repeat returns n copies of text, with each "#" changed to the copy's number.
func repeat(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(text, "#", strconv.Itoa(i)) + "\n")
	}
	return all.String()
}

// block returns a block of HCL. Its body's attributes are separated by "; ".
func block(header, body string) string {
	return header + " {\n  " + strings.ReplaceAll(body, "; ", "\n  ") + "\n}\n"
}

func resource(kind, name, body string) string {
	return block(fmt.Sprintf(`resource "postgresql_%s" %q`, kind, name), body)
}
