package cloudimport

import (
	"slices"

	"github.com/loopwright/loopwright/internal/groovy"
)

// section is a block or a map, from which fields are taken as they are converted.
type section struct {
	*converter
	name   string
	line   int
	fields []groovy.Field
}

// open returns an empty section for a field that is absent.
func (c *converter) open(field groovy.Field) *section {
	if kind := field.Value.Kind; kind != groovy.Block && kind != groovy.Map {
		c.misfit(field, "a block or a map")
	}
	s := &section{converter: c, name: field.Name, line: field.Line}
	seen := map[string]bool{}
	for _, inner := range slices.Backward(field.Value.Fields) {
		if seen[inner.Name] {
			c.warn(inner.Line, "%s is left out, since it is set again below", inner.Name)
		} else {
			s.fields, seen[inner.Name] = append(s.fields, inner), true
		}
	}
	slices.Reverse(s.fields)
	c.opened = append(c.opened, s)
	return s
}

// take removes the field with one of the names, which is null and on the section's line if there is none.
func (s *section) take(names ...string) groovy.Field {
	for _, name := range names {
		if i := slices.IndexFunc(s.fields, func(f groovy.Field) bool { return f.Name == name }); i >= 0 {
			field := s.fields[i]
			s.fields = slices.Delete(s.fields, i, i+1)
			return field
		}
	}
	return groovy.Field{Name: names[0], Line: s.line}
}

func (s *section) takeAll() []groovy.Field {
	all := s.fields
	s.fields = nil
	return all
}

func (s *section) child(name string) *section { return s.open(s.take(name)) }

// blank says that leaving a value out loses nothing.
func blank(v groovy.Value) bool {
	literal, isLiteral := v.Literal()
	if v.Kind == groovy.Text {
		return isLiteral && literal == ""
	}
	return v.Kind != groovy.Closure && len(v.Items)+len(v.Fields) == 0
}

func (c *converter) misfit(field groovy.Field, want string) {
	if field.Value.Kind == groovy.Closure {
		c.warn(field.Line, "%s is left out: it is a closure, and no Groovy is run", field.Name)
	} else if !blank(field.Value) {
		c.warn(field.Line, "%s is left out: it should be %s", field.Name, want)
	}
}

func (c *converter) reportLeftovers() {
	for _, s := range c.opened {
		for _, field := range s.takeAll() {
			if field.Value.Kind == groovy.Closure || blank(field.Value) {
				c.misfit(field, "")
			} else {
				c.warn(field.Line, "%s is left out: %s", field.Name, whyLeftOut(s.name, field.Name))
			}
		}
	}
}

func whyLeftOut(section, field string) string {
	switch field {
	case "managementGroup", "numberOfManagementMachines", "dedicatedManagementMachines", "managementOnlyFiles", "bootstrapManagementOnPublicIp",
		"persistentStoragePath", "reservedMemoryCapacityPerManagementMachineInMB", "adminLoadingTimeInSeconds", "managementMachineTemplate":
		return "it is for Cloudify's management machines"
	case "cloudifyUrl", "cloudifyOverridesUrl", "javaUrl", "autoRestartAgent", "openFilesLimit", "nicAddress", "lookupGroups", "lookupLocators",
		"zones", "reservedMemoryCapacityPerMachineInMB", "sshLoggingLevel":
		return "it is for Cloudify's agent, and machines here run none"
	case "machineMemoryMB", "numberOfCores":
		return "nothing is placed by the size of a machine"
	case "storageClassName", "networkDriverClassName":
		return "a driver here looks after its machines' volumes and ports itself"
	case "stopMachineTimeoutInSeconds":
		return "a release is retried until the cloud confirms it"
	case "id":
		return "a host is known by its address"
	}
	switch section {
	case "components", "orchestrator":
		return "it is for one of Cloudify's own processes"
	case "installer":
		return "the template's timeout bounds all waits and retries"
	case "options", "overrides", "custom":
		return "no key here matches this entry of " + section
	}
	return "it is unknown, or has no meaning for this driver"
}
