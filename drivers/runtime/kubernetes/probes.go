package kubernetes

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/loopwright/loopwright/drivers/runtime"
)

const (
	defaultInterval = 15 * time.Second
	defaultTimeout  = time.Second
	maxProbeTime    = 24 * time.Hour

	// tolerated failures in a row make a pod unready, or restart it.
	tolerated = 3
	// startupTries, a second apart, give a program at least half an hour to come up.
	startupTries = 1800
	// maxReadinessPeriod bounds, in seconds, how long a started pod goes unnoticed. The kubelet
	// does not reliably check readiness when the startup probe passes, only a whole period later.
	maxReadinessPeriod = 5
)

// startupProbe checks every second until the first pass, and holds liveness checks off until then.
func startupProbe(c runtime.Component) *corev1.Probe {
	startup := probe(cmp.Or(c.Readiness, c.Liveness), c.Ports)
	if startup != nil {
		startup.PeriodSeconds, startup.FailureThreshold = 1, startupTries
	}
	return startup
}

// readinessProbe may check more often than asked, but then tolerates failures for the whole interval.
func readinessProbe(c runtime.Component) *corev1.Probe {
	readiness := probe(c.Readiness, c.Ports)
	if readiness != nil && readiness.PeriodSeconds > maxReadinessPeriod {
		readiness.FailureThreshold = max(tolerated, (readiness.PeriodSeconds+maxReadinessPeriod-1)/maxReadinessPeriod)
		readiness.PeriodSeconds = maxReadinessPeriod
	}
	return readiness
}

func probe(p *runtime.Probe, ports []runtime.Port) *corev1.Probe {
	if p == nil {
		return nil
	}
	return &corev1.Probe{
		ProbeHandler:     probeHandler(p, ports),
		PeriodSeconds:    seconds(cmp.Or(p.Interval, defaultInterval)),
		TimeoutSeconds:   seconds(cmp.Or(p.Timeout, defaultTimeout)),
		FailureThreshold: tolerated,
	}
}

func probeHandler(p *runtime.Probe, ports []runtime.Port) corev1.ProbeHandler {
	if len(p.Command) > 0 {
		var command []string
		for _, word := range p.Command {
			command = append(command, literal(word))
		}
		return corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: command}}
	}
	get := corev1.HTTPGetAction{Path: cmp.Or(p.Path, "/"), Port: intstr.FromInt(ports[0].Container), Scheme: corev1.URISchemeHTTP}
	if p.HTTPS {
		get.Scheme = corev1.URISchemeHTTPS
	}
	return corev1.ProbeHandler{HTTPGet: &get}
}

// seconds rounds up.
func seconds(d time.Duration) int32 {
	return int32((d + time.Second - 1) / time.Second)
}
