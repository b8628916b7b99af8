package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
)

func (s *Server) addMachines() {
	route(s, "machine", &table[Machine]{
		onCreate: func(m *Machine) error { m.Status = "running"; return nil },
		onUpdate: func(prior Machine, m *Machine) error { m.Name = prior.Name; return nil }, // Sets the status.
		onDelete: func(m Machine) error {
			if m.Status == "gone" {
				return ErrNotFound
			}
			return nil
		},
	})
}

func (s *Server) addVolumes() {
	route(s, "volume", &table[Volume]{onUpdate: func(prior Volume, v *Volume) error {
		if v.Size < prior.Size {
			return errors.New("a volume cannot shrink")
		}
		v.Snapshot = prior.Snapshot
		return nil
	}})
}

func (s *Server) addPolicies() {
	blocks := &table[Block]{onUpdate: func(prior Block, b *Block) error {
		if b.Attribute1 != prior.Attribute1 || b.Attribute3 != prior.Attribute3 {
			return errors.New("only attribute2 can be edited")
		}
		return nil
	}}
	route(s, "block", blocks)
	route(s, "policy", &table[Policy]{
		onRead: func(p *Policy) {
			p.Blocks = slices.DeleteFunc(blocks.list(), func(b Block) bool { return b.Policy != p.ID })
			slices.SortFunc(p.Blocks, func(a, b Block) int { return cmp.Compare(a.Attribute1, b.Attribute1) })
		},
		onDelete: func(p Policy) error {
			maps.DeleteFunc(blocks.rows, func(_ string, b Block) bool { return b.Policy == p.ID })
			return nil
		},
	})
}

func (s *Server) addWarehouses() {
	warehouses := &table[Warehouse]{}
	grants := &table[Grant]{onCreate: func(g *Grant) error {
		if !slices.ContainsFunc(warehouses.list(), func(w Warehouse) bool { return w.Name == g.Warehouse }) {
			return errors.New("no warehouse has that name")
		}
		return nil
	}}
	warehouses.onDelete = func(w Warehouse) error {
		maps.DeleteFunc(grants.rows, func(_ string, g Grant) bool { return g.Warehouse == w.Name })
		return nil
	}
	route(s, "warehouse", warehouses)
	route(s, "grant", grants)
}

func (s *Server) addClusters() {
	fill := func(prior Cluster, c *Cluster) error {
		var settings bytes.Buffer
		if err := json.Compact(&settings, []byte(c.Settings)); err != nil {
			return err
		}
		c.Settings = settings.String()
		c.UserData = cmp.Or(prior.UserData, "boot "+c.Settings)
		c.NodeType = cmp.Or(c.NodeType, prior.NodeType, DefaultNodeType)
		c.AutoScale.Min = cmp.Or(c.AutoScale.Min, 1)
		c.AutoScale.Max = cmp.Or(c.AutoScale.Max, max(c.AutoScale.Min, 8))
		c.Revision = prior.Revision + 1
		return nil
	}
	route(s, "cluster", &table[Cluster]{onCreate: func(c *Cluster) error { return fill(Cluster{}, c) }, onUpdate: fill})
}
