package openstacktest

import (
	"slices"
	"time"
)

// workTime is how long anything asynchronous takes.
const workTime = 20 * time.Millisecond

const (
	networkID       = "22222222-0000-4000-8000-000000000001"
	secondNetworkID = "22222222-0000-4000-8000-000000000002"
	poolID          = "22222222-0000-4000-8000-000000000003"
	groupID         = "33333333-0000-4000-8000-000000000001"
	defaultGroupID  = "33333333-0000-4000-8000-000000000002"
	flavorID        = "2"
	otherProjectID  = "00000000000000000000000000000bad"
)

// Server is Nova's.
type Server struct {
	ID, Name, Status, TaskState, Fault string
	Zone, KeyPair, UserData            string
	Metadata                           map[string]string
	Tags, Ports                        []string
	ConfigDrive, Locked                bool
	// CellDown puts the server in a cell that Nova cannot reach.
	CellDown bool

	created, due time.Time
	buildFault   string
}

// Port is Neutron's. Server is set once that has been built.
type Port struct {
	ID, Project, Name, Description, Network, Address, Server string
	SecurityGroups                                           []string
}

// FloatingIP is Neutron's.
type FloatingIP struct{ ID, Description, Address, Port string }

// Volume is Cinder's.
type Volume struct {
	ID, Name, Status, Type, Zone, Server, Device string
	SizeGiB                                      int
	Metadata                                     map[string]string
	HasSnapshot                                  bool

	due time.Time
}

type identified interface{ id() string }

func (s *Server) id() string     { return s.ID }
func (p *Port) id() string       { return p.ID }
func (f *FloatingIP) id() string { return f.ID }
func (v *Volume) id() string     { return v.ID }

func byID[T identified](all []T, id string) (found T) {
	if i := slices.IndexFunc(all, func(item T) bool { return item.id() == id }); i >= 0 {
		return all[i]
	}
	return found
}

func drop[T identified](all *[]T, id string) {
	*all = slices.DeleteFunc(*all, func(item T) bool { return item.id() == id })
}

func edit[T identified](c *Cloud, all *[]T, id string, change func(T)) {
	defer c.lock()()
	if i := slices.IndexFunc(*all, func(item T) bool { return item.id() == id }); i >= 0 {
		change((*all)[i])
	} else {
		c.t.Errorf("openstacktest has no such object as %q to change", id)
	}
}

func names[T identified](kind string, all []T) (names []string) {
	for _, item := range all {
		names = append(names, kind+" "+item.id())
	}
	return names
}

func copies[T any](all []*T) (copied []T) {
	for _, item := range all {
		copied = append(copied, *item)
	}
	return copied
}

func (c *Cloud) overQuota(kind string, used int) bool {
	limit, limited := c.settings.Quota[kind]
	return limited && used >= limit
}

func (c *Cloud) advanceServers() {
	now := time.Now()
	for _, s := range slices.Clone(c.servers) {
		switch {
		case s.CellDown || now.Before(s.due):
		case s.TaskState == "deleting":
			c.destroyServer(s.ID)
		case s.TaskState == "soft-deleting":
			s.Status, s.TaskState = "SOFT_DELETED", ""
		case s.Status == "BUILD":
			c.finishBuild(s)
		}
	}
}

// finishBuild binds the ports only now, so two servers can be asked for with the same ones. The later then fails.
func (c *Cloud) finishBuild(s *Server) {
	s.Status, s.TaskState, s.Fault = "ERROR", "", s.buildFault
	for _, id := range s.Ports {
		if p := byID(c.ports, id); s.Fault == "" && (p == nil || p.Server != "") {
			s.Fault = "Build of instance " + s.ID + " aborted: Failed to allocate the network(s), not rescheduling."
		}
	}
	if s.Fault != "" {
		return
	}
	s.Status = "ACTIVE"
	for _, id := range s.Ports {
		byID(c.ports, id).Server = s.ID
	}
}

// destroyServer leaves the ports and volumes, none of which Nova made.
func (c *Cloud) destroyServer(id string) {
	drop(&c.servers, id)
	for _, p := range c.ports {
		if p.Server == id {
			p.Server = ""
		}
	}
	for _, v := range c.volumes {
		if v.Server == id {
			v.Status, v.due = "detaching", time.Now().Add(workTime)
		}
	}
}

// destroyPort leaves any floating IP allocated.
func (c *Cloud) destroyPort(id string) {
	drop(&c.ports, id)
	for _, f := range c.floatingIPs {
		if f.Port == id {
			f.Port = ""
		}
	}
}

func (c *Cloud) advanceVolumes() {
	now := time.Now()
	for _, v := range slices.Clone(c.volumes) {
		switch {
		case now.Before(v.due):
		case v.Status == "creating", v.Status == "detaching":
			v.Status, v.Server = "available", ""
		case v.Status == "reserved":
			v.Status = "in-use"
		case v.Status == "deleting":
			drop(&c.volumes, v.ID)
		}
	}
}
