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

type serverInfo struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Version     string `json:"version"`
	Branch      string `json:"branch"`
	Commit      string `json:"commit"`
	CommitTime  string `json:"commit_datetime"`
	Instance    string `json:"server_instance_uuid"`
}

func (a *api) info(c *gin.Context) {
	build := version.Current()
	c.JSON(http.StatusOK, struct {
		Server     serverInfo        `json:"server"`
		APIVersion string            `json:"apiVersion"`
		Links      map[string]string `json:"links"`
	}{
		Server: serverInfo{
			Name: "loopwright", Description: "Loopwright, a durable orchestrator for DCAE",
			Version: build.Version, Commit: build.Commit, CommitTime: build.CommitTime, Instance: a.instance,
		},
		APIVersion: apiVersion,
		Links: map[string]string{
			"info": "/", "internal-health": "/healthcheck", "service-health": "/servicehealth",
			"deployments": "/" + collection, "swagger-ui": "/swagger-ui",
		},
	})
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
	for name, check := range a.checks {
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
