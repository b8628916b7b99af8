// Package api is the remote service that the example providers manage: its objects, a client, and an in-memory server
// with the quirks that make those objects hard to plan.
package api

// Object is what every object has. The server assigns the ID.
type Object struct {
	ID string
}

// Identity returns the object's ID.
func (o Object) Identity() string { return o.ID }

func (o *Object) identify(id string) { o.ID = id }

// A Machine that dies is still returned, with the status "gone", and deleting it gives "not found".
type Machine struct {
	Object
	Name, Status string
}

// An Image can only be created and deleted.
type Image struct {
	Object
	Name   string
	Labels map[string]string
	Disks  []Disk
}

// A Disk is part of an [Image].
type Disk struct {
	Size   int
	Mounts []string
}

// A Volume can grow but not shrink. Its snapshot counts only when it is created.
type Volume struct {
	Object
	Size     int
	Snapshot string
}

// A Policy lists its blocks in the server's own order.
type Policy struct {
	Object
	Name   string
	Blocks []Block
}

// A Block is part of a [Policy], with calls of its own. Attribute1 names it, and Attribute3 cannot be edited.
type Block struct {
	Object
	Policy                             string
	Attribute1, Attribute2, Attribute3 string
}

// A Warehouse silently takes its grants with it when it is deleted.
type Warehouse struct {
	Object
	Name, Region string
}

// A Grant refers to its [Warehouse] by name.
type Grant struct {
	Object
	Warehouse, Role string
}

// A Cluster is filled in by the server: it picks what is zero, respells the JSON in Settings, renders UserData from
// that once, counts each update in Revision, and leaves out Tags while there are none.
type Cluster struct {
	Object
	NodeType           string
	AutoScale          AutoScale
	Settings, UserData string
	Revision           int
	Tags               []string `json:",omitempty"`
}

// AutoScale bounds the size of a [Cluster].
type AutoScale struct {
	Min, Max int
}

// DefaultNodeType is what a new [Cluster] gets if it names none.
const DefaultNodeType = "small"
