package ec2test

import (
	"encoding/xml"
	"net/http"
	"strings"
)

// node is any XML element.
type node struct {
	XMLName  xml.Name
	Text     string  `xml:",chardata"`
	Children []*node `xml:",any"`
}

func element(name string, children ...*node) *node {
	return &node{XMLName: xml.Name{Local: name}, Children: children}
}

func leaf(name, text string) *node { return &node{XMLName: xml.Name{Local: name}, Text: text} }

// find returns the nearest descendant with a name, or an empty element.
func (n *node) find(name string) *node {
	for queue := append([]*node(nil), n.Children...); len(queue) > 0; queue = queue[1:] {
		if queue[0].XMLName.Local == name {
			return queue[0]
		}
		queue = append(queue, queue[0].Children...)
	}
	return element(name)
}

func (n *node) text(name string) string { return n.find(name).Text }

// set adds a child, in place of any of its name.
func (n *node) set(child *node) {
	for i, old := range n.Children {
		if old.XMLName.Local == child.XMLName.Local {
			n.Children[i] = child
			return
		}
	}
	n.Children = append(n.Children, child)
}

func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, child := range n.Children {
		child.walk(visit)
	}
}

type reply struct {
	status int
	body   *node
	// repeated marks the reply to a launch whose token had been seen before.
	repeated bool
}

func (r reply) ok() bool { return r.status == http.StatusOK }

func (r reply) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/xml")
	w.WriteHeader(r.status)
	_ = xml.NewEncoder(w).Encode(r.body) // the client may have gone
}

func refusal(action, code string) reply { return failure(action, code, "refused by ec2test") }

// failure is an error as EC2 or STS would word it.
func failure(action, code, message string) reply {
	status := http.StatusBadRequest
	switch {
	case code == "AuthFailure":
		status = http.StatusUnauthorized
	case code == "UnauthorizedOperation":
		status = http.StatusForbidden
	case code == "RequestLimitExceeded", code == "Unavailable", code == "ServiceUnavailable":
		status = http.StatusServiceUnavailable
	case strings.HasPrefix(code, "Internal"), strings.HasPrefix(code, "Insufficient") && strings.HasSuffix(code, "Capacity"):
		status = http.StatusInternalServerError
	}
	detail := element("Error", leaf("Code", code), leaf("Message", message))
	if action == "GetCallerIdentity" {
		return reply{status: status, body: element("ErrorResponse", detail)}
	}
	return reply{status: status, body: element("Response", element("Errors", detail))}
}
