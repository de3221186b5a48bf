package samplemux

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
)

const maxBodyBytes = 4 << 10

func routes(tunnels *table) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthcheck", func(w http.ResponseWriter, _ *http.Request) {
		send(w, http.StatusOK, map[string]string{"status": "UP"})
	})
	mux.HandleFunc("GET /tunnels", func(w http.ResponseWriter, _ *http.Request) {
		send(w, http.StatusOK, map[string]any{"capacity": tunnels.capacity, "tunnels": tunnels.list()})
	})
	mux.HandleFunc("POST /tunnels", func(w http.ResponseWriter, r *http.Request) { create(w, r, tunnels) })
	mux.HandleFunc("GET /tunnels/{vni}", func(w http.ResponseWriter, r *http.Request) {
		if t, found := tunnels.get(vniOf(r)); found {
			send(w, http.StatusOK, t)
		} else {
			refuse(w, http.StatusNotFound, "there is no such tunnel")
		}
	})
	mux.HandleFunc("DELETE /tunnels/{vni}", func(w http.ResponseWriter, r *http.Request) {
		if tunnels.remove(vniOf(r)) {
			w.WriteHeader(http.StatusNoContent)
		} else {
			refuse(w, http.StatusNotFound, "there is no such tunnel")
		}
	})
	return http.NewCrossOriginProtection().Handler(mux)
}

func create(w http.ResponseWriter, r *http.Request, tunnels *table) {
	var order struct {
		Customer string `json:"customer"`
	}
	if json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(&order) != nil || order.Customer == "" {
		refuse(w, http.StatusBadRequest, fmt.Sprintf(`the body must be {"customer": "NAME"}, in up to %d KiB`, maxBodyBytes>>10))
		return
	}
	switch t, err := tunnels.create(r.Header.Get("Idempotency-Key"), order.Customer); {
	case errors.Is(err, errKeyReused):
		refuse(w, http.StatusUnprocessableEntity, err.Error())
	case errors.Is(err, errDeleted):
		refuse(w, http.StatusGone, err.Error())
	case err != nil:
		refuse(w, http.StatusConflict, err.Error())
	default:
		w.Header().Set("Location", "/tunnels/"+strconv.Itoa(t.VNI))
		send(w, http.StatusAccepted, t)
	}
}

func vniOf(r *http.Request) int {
	vni, _ := strconv.Atoi(r.PathValue("vni")) // what is no number is no tunnel's
	return vni
}

func refuse(w http.ResponseWriter, code int, message string) {
	send(w, code, map[string]string{"error": message})
}

func send(w http.ResponseWriter, code int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) // fails only if the caller has gone
}
