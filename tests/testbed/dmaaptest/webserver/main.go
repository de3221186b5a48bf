// Command webserver stands in for the nginx image of ONAP's DMaaP test
// blueprints. It answers every request on port 80 of its pod with 200.
package main

import (
	"cmp"
	"log"
	"net"
	"net/http"
	"os"
)

func main() {
	address := net.JoinHostPort(cmp.Or(os.Getenv("POD_IP"), "127.0.0.1"), "80")
	log.Fatal(http.ListenAndServe(address, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})))
}
