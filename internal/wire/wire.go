// Package wire holds the JSON bodies of /api/v1 that both the server and the command line know.
package wire

// Links lead to an operation.
type Links struct {
	Status string `json:"status"`
	Events string `json:"events"`
}

// Accepted answers a request that began an operation.
type Accepted struct {
	Operation Operation `json:"operation"`
	Links     Links     `json:"links"`
}

// Caller is who the server takes a request to be from.
type Caller struct {
	Name string `json:"name"`
	Role string `json:"role"`
}
