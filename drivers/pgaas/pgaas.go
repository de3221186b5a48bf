// Package pgaas makes databases on PostgreSQL servers.
package pgaas

// Servers is the servers that a site may use. The zero value has none.
type Servers struct{}
