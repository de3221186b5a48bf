package body

import (
	"cmp"
	"slices"
	"strings"
)

// FromTOSCA gives a TOSCA policy the members that components know from the legacy engine.
func FromTOSCA(id string, members Object) Object {
	members = slices.Clone(members)
	version := cmp.Or(Members(members.Get("metadata")).Text("policy-version"), members.Text("version"))
	if config := members.Get("properties"); config != nil {
		members.Delete("properties")
		members.Set("config", config)
	}
	members.Set("policyName", Quote(id+"."+strings.ReplaceAll(version, ".", "-")+".xml"))
	members.Set("policyVersion", Quote(version))
	return members
}
