package activities

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/nodes"
)

func TestHostPathsNeedTheAllowList(t *testing.T) {
	site := Runtimes{HostPaths: []string{"/data/", "/run/one.sock"}}
	for hostPath, allowed := range map[string]bool{
		"/data": true, "/data/logs": true, "/run/one.sock": true,
		"/database": false, "/data/../etc": false, "/run": false, "/": false,
	} {
		c := nodes.Component{Component: runtime.Component{Volumes: []runtime.Volume{{HostPath: hostPath, MountPath: "/m"}}}}
		assert.Equal(t, allowed, len(site.check(nil, c)) == 0, hostPath)
		assert.Len(t, Runtimes{}.check(nil, c), 1, "none is allowed by default")
	}
}
