package nodes

import (
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/loopwright/loopwright/drivers/runtime"
)

const (
	defaultProbeInterval = 15 * time.Second
	defaultProbeTimeout  = time.Second
)

func decodeProbe(f field) *runtime.Probe {
	probe := &runtime.Probe{
		Interval: f.get("interval").seconds(defaultProbeInterval),
		Timeout:  f.get("timeout").seconds(defaultProbeTimeout),
	}
	switch kind := strings.ToLower(f.get("type").text()); kind {
	case "http", "https":
		probe.HTTPS = kind == "https"
		probe.Path = "/" + strings.TrimPrefix(f.get("endpoint").text(), "/")
		return probe
	case "script", "docker":
		script := f.get("script")
		command, err := shellquote.Split(script.text())
		if err == nil && len(command) > 0 {
			probe.Command = command
			return probe
		}
		if !script.deferred() {
			script.mustBe("a command line whose quotes are all closed")
		}
	default:
		if len(f.texts()) > 0 && !f.get("type").deferred() {
			f.findings.Warningf("%s is ignored: its type is not http, https, script or docker", f.path)
		}
	}
	return nil
}
