package sampletca

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
)

const maxMeasurementBytes = 1 << 20

func (a *analyzer) routes() http.Handler {
	health := a.onceConfigured(func(w http.ResponseWriter, _ *http.Request) {
		send(w, http.StatusOK, map[string]string{"status": "UP"})
	})
	mux := http.NewServeMux()
	mux.Handle("GET /healthcheck", health)
	mux.Handle("GET /actuator/health", health)
	mux.HandleFunc("GET /status", func(w http.ResponseWriter, _ *http.Request) { send(w, http.StatusOK, a.status()) })
	mux.Handle("POST /measurements", a.onceConfigured(a.measure))
	return http.NewCrossOriginProtection().Handler(mux)
}

func (a *analyzer) onceConfigured(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !a.configured() {
			refuse(w, http.StatusServiceUnavailable, "the configuration has not been fetched yet; /status says why")
			return
		}
		next(w, r)
	}
}

func (a *analyzer) measure(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxMeasurementBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over the limit of %d MiB", maxMeasurementBytes>>20))
		return
	}
	var m measurement
	if err == nil {
		m, err = parseMeasurement(body)
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	send(w, http.StatusOK, map[string][]alert{"alerts": a.analyze(m)})
}

func refuse(w http.ResponseWriter, code int, message string) {
	send(w, code, map[string]string{"error": message})
}

func send(w http.ResponseWriter, code int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) // fails only if the caller has gone
}
