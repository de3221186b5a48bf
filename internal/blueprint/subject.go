package blueprint

import "fmt"

// subject names a value in a message. It is only formatted when there is a problem.
type subject struct {
	owner      *subject
	kind, name string
}

func (s *subject) String() string {
	switch {
	case s.owner == nil:
		return fmt.Sprintf("%s %q", s.kind, s.name)
	case s.kind == "":
		return fmt.Sprintf("the %s of %s", s.name, s.owner)
	}
	return fmt.Sprintf("%s %q of %s", s.kind, s.name, s.owner)
}

func (s *subject) part(kind, name string) *subject {
	return &subject{owner: s, kind: kind, name: name}
}

// key names a part that the language defines, such as a node's "properties".
func (s *subject) key(name string) *subject { return &subject{owner: s, name: name} }
