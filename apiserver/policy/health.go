package policy

import (
	"runtime"
	"time"

	"github.com/loopwright/loopwright/internal/delivery"
)

// Health returns a function that gives the policy handler's members of /healthcheck,
// other than server. It reads only memory, so that no outage can fail the check.
func Health(inbox *delivery.Inbox, legacy bool) func() map[string]any {
	started := time.Now()
	return func() map[string]any {
		members := map[string]any{
			"runtime":      map[string]any{"started": started.UTC(), "utcnow": time.Now().UTC(), "uptime": time.Since(started).Round(time.Second).String()},
			"stats":        struct{}{},
			"soft":         map[string]string{"go": runtime.Version()},
			"service_mode": map[string]bool{"is_active_mode_of_operation": true, "is_pdp_api_default": !legacy},
		}
		if legacy {
			members["web_socket_health"] = socketHealth(inbox.Connection())
		}
		return members
	}
}

func socketHealth(connection *delivery.Connection) any {
	health := struct {
		Status string `json:"web_socket_status"`
		*delivery.Connection
	}{"stopped", connection}
	if connection != nil && connection.Connected {
		health.Status = "started"
	}
	return health
}
