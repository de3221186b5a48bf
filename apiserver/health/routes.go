package health

import (
	_ "embed"
	"net/http"
	"slices"

	"github.com/gin-gonic/gin"
)

//go:embed openapi.yaml
var description []byte

// Routes are /livez, /readyz and /metrics.
type Routes struct {
	Monitor *Monitor
	Metrics http.Handler
}

// Answer is the body of /livez and /readyz.
type Answer struct {
	Status string `json:"status"`
	Report
}

// Description returns the OpenAPI description of the routes.
func (Routes) Description() []byte { return description }

// Register adds the routes.
func (r Routes) Register(router gin.IRouter) {
	router.GET("/livez", r.live)
	router.GET("/readyz", r.ready)
	router.GET("/metrics", gin.WrapH(r.Metrics))
}

// live waits for nothing and never fails: a restart mends no other system.
func (r Routes) live(c *gin.Context) {
	report := r.Monitor.lastKnown()
	report.Failing = slices.DeleteFunc(report.Failing, func(name string) bool { return report.Checks[name] == Unknown })
	r.Monitor.refresh(c.Request.Context())
	c.JSON(http.StatusOK, Answer{"alive", report})
}

func (r Routes) ready(c *gin.Context) {
	switch report := r.Monitor.Check(c.Request.Context()); {
	case len(report.Failing) > 0:
		c.JSON(http.StatusServiceUnavailable, Answer{"not_ready", report})
	case len(report.Degraded) > 0:
		c.JSON(http.StatusOK, Answer{"degraded", report})
	default:
		c.JSON(http.StatusOK, Answer{"ready", report})
	}
}
