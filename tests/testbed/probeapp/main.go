// Command probeapp is the component that runtime tests run. It serves HTTP on
// $PORT (8080 by default): /healthz answers 200 and /env shows its environment
// as a JSON object. With CRASH set it exits with code 3 at once.
//
// Run with arguments inside a replica, it is that replica's policy script. GET
// /calls lists those runs. One fails with code 1 if its arguments or input hold
// the text "refuse", or between a PUT and a DELETE of /refusing.
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"strings"
)

func main() {
	if len(os.Args) > 1 {
		if err := runScript(os.Args[1:]); err != nil {
			fmt.Fprintln(os.Stderr, strings.TrimSpace(err.Error()))
			os.Exit(1)
		}
		return
	}
	if _, crash := os.LookupEnv("CRASH"); crash {
		log.Print("CRASH is set")
		os.Exit(3)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET /env", showEnv)
	var calls journal
	mux.HandleFunc("POST /calls", calls.record)
	mux.HandleFunc("GET /calls", calls.show)
	mux.HandleFunc("PUT /refusing", calls.setRefusing)
	mux.HandleFunc("DELETE /refusing", calls.setRefusing)
	log.Fatal(http.ListenAndServe(address(), mux))
}

// address is a pod's own, and on loopback for a plain process.
func address() string {
	return net.JoinHostPort(cmp.Or(os.Getenv("POD_IP"), "127.0.0.1"), cmp.Or(os.Getenv("PORT"), "8080"))
}

func showEnv(w http.ResponseWriter, _ *http.Request) {
	env := map[string]string{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	reply(w, env)
}

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(value); err != nil {
		log.Print(err)
	}
}
