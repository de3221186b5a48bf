package deployments

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/version"
)

const (
	// apiVersion is that of the last deployment handler, whose API this is.
	apiVersion   = "5.1.0"
	checkTimeout = 5 * time.Second
	healthy      = "OK"
)

// Health is what the health routes tell.
type Health struct {
	// Instance is new at each start.
	Instance string
	// Checks names the systems that /servicehealth asks.
	Checks map[string]func(context.Context) error
	// Members returns, in a new map, what other APIs add to /healthcheck.
	Members func() map[string]any
}

type serverInfo struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Version     string `json:"version"`
	Branch      string `json:"branch"`
	Commit      string `json:"commit"`
	CommitTime  string `json:"commit_datetime"`
	Instance    string `json:"server_instance_uuid"`

	// The policy handler has other names for the same.
	ServiceName     string `json:"service_name"`
	ServiceVersion  string `json:"service_version"`
	ServiceInstance string `json:"service_instance_uuid"`
}

func (a *api) info(c *gin.Context) {
	const name = "loopwright"
	build := version.Current()
	reply := a.health.Members()
	reply["server"] = serverInfo{
		Name: name, Description: "Loopwright, a durable orchestrator for DCAE",
		Version: build.Version, Commit: build.Commit, CommitTime: build.CommitTime, Instance: a.health.Instance,
		ServiceName: name, ServiceVersion: build.Version, ServiceInstance: a.health.Instance,
	}
	reply["apiVersion"] = apiVersion
	reply["links"] = map[string]string{
		"info": "/", "internal-health": "/healthcheck", "service-health": "/servicehealth",
		"deployments": "/" + collection, "swagger-ui": "/swagger-ui",
	}
	c.JSON(http.StatusOK, reply)
}

func (a *api) serviceHealth(c *gin.Context) {
	ctx, cancel := context.WithTimeout(c.Request.Context(), checkTimeout)
	defer cancel()
	reply := struct {
		RequestID string            `json:"requestId"`
		Status    string            `json:"status"`
		Checks    map[string]string `json:"checks"`
	}{web.RequestID(c), healthy, map[string]string{}}
	status := http.StatusOK

	var (
		checking sync.WaitGroup
		mutex    sync.Mutex
	)
	for name, check := range a.health.Checks {
		checking.Go(func() {
			err := check(ctx)
			mutex.Lock()
			defer mutex.Unlock()
			reply.Checks[name] = healthy
			if err != nil {
				status, reply.Status, reply.Checks[name] = http.StatusServiceUnavailable, "NOT OK", err.Error()
			}
		})
	}
	checking.Wait()
	c.JSON(status, reply)
}
