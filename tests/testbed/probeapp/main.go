// Command probeapp is the component that runtime tests run. It serves HTTP on
// $PORT (8080 by default): /healthz answers 200 and /env shows its environment
// as a JSON object. With CRASH set it exits with code 3 at once.
package main

import (
	"cmp"
	"encoding/json"
	"log"
	"net"
	"net/http"
	"os"
	"strings"
)

func main() {
	if _, crash := os.LookupEnv("CRASH"); crash {
		log.Print("CRASH is set")
		os.Exit(3)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET /env", showEnv)
	// A pod listens on its own address, and a plain process on loopback only.
	host := cmp.Or(os.Getenv("POD_IP"), "127.0.0.1")
	log.Fatal(http.ListenAndServe(net.JoinHostPort(host, cmp.Or(os.Getenv("PORT"), "8080")), mux))
}

func showEnv(w http.ResponseWriter, _ *http.Request) {
	env := map[string]string{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(env); err != nil {
		log.Print(err)
	}
}
