// Command clientapp stands in for ONAP's heartbeat service, whose port and
// variables it has. It is healthy only while it can write to its database.
package main

import (
	"log"
	"net"
	"net/http"
	"net/url"
	"os"

	"github.com/jackc/pgx/v5"
)

func main() {
	database := url.URL{
		Scheme: "postgres", User: url.UserPassword(os.Getenv("pg_userName"), os.Getenv("pg_passwd")),
		Host: net.JoinHostPort(os.Getenv("pg_ipAddress"), os.Getenv("pg_portNum")), Path: os.Getenv("pg_dbName"),
	}
	log.Fatal(http.ListenAndServe(":10002", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := pgx.Connect(r.Context(), database.String())
		if err == nil {
			defer conn.Close(r.Context())
			_, err = conn.Exec(r.Context(), `CREATE TABLE IF NOT EXISTS beats ()`)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		}
	})))
}
