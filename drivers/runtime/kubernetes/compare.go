package kubernetes

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/text"
)

// Compare looks at what a blueprint decides. It passes over what Cloudify and Loopwright
// each do in their own way: the settings of add-ons, built-in variables and the timing of checks.
func (r *Runtime) Compare(ctx context.Context, c runtime.Component) ([]string, error) {
	if err := combine(r.Check(c)); err != nil {
		return nil, fault.Permanent(err)
	}
	found, err := r.foreign(ctx, c)
	if err != nil {
		return nil, err
	}
	spec, ours := found.deployment().Spec, r.pod(c)
	have, want := containerNamed(spec.Template.Spec, ours.Containers[0].Name), ours.Containers[0]

	var lines []string
	for _, aspect := range []struct{ name, have, want string }{
		{"image", have.Image, want.Image},
		{"replicas", fmt.Sprint(*spec.Replicas), fmt.Sprint(c.Replicas)},
		{"ports", containerPorts(have), containerPorts(want)},
		{"host ports", hostPorts(found.services()), hostPorts(r.services(c))},
		{"requests", amounts(have.Resources.Requests), amounts(want.Resources.Requests)},
		{"limits", amounts(have.Resources.Limits), amounts(want.Resources.Limits)},
		{"volumes", blueprintMounts(spec.Template.Spec, have), blueprintMounts(ours, want)},
	} {
		if aspect.have != aspect.want {
			line := fmt.Sprintf("%s: %s in the cluster, %s in the blueprint", aspect.name, cmp.Or(aspect.have, "none"), cmp.Or(aspect.want, "none"))
			lines = append(lines, text.OneLine(line, maxProblemLength))
		}
	}
	if checkOf(have.ReadinessProbe) != checkOf(want.ReadinessProbe) {
		lines = append(lines, "the health check is not the blueprint's")
	}
	if checkOf(have.LivenessProbe) != checkOf(want.LivenessProbe) {
		lines = append(lines, "the liveness check is not the blueprint's")
	}
	return slices.Concat(lines, compareEnv(have.Env, c.Env), unmatchedContainers(spec.Template.Spec, ours, have.Name)), nil
}

// unmatchedContainers finds the add-ons that pods would lose when they are next replaced.
func unmatchedContainers(have, want corev1.PodSpec, own string) (lines []string) {
	wanted := slices.Concat(want.InitContainers, want.Containers)
	for _, container := range slices.Concat(have.InitContainers, have.Containers) {
		if container.Name != own && !slices.ContainsFunc(wanted, func(c corev1.Container) bool { return c.Name == container.Name }) {
			lines = append(lines, "container "+container.Name+" is in the cluster, but not among the add-ons that this site gives the node")
		}
	}
	return lines
}

// containerNamed falls back on the first container.
func containerNamed(pod corev1.PodSpec, name string) corev1.Container {
	return pod.Containers[max(0, slices.IndexFunc(pod.Containers, func(c corev1.Container) bool { return c.Name == name }))]
}

// compareEnv names variables, and never their values.
func compareEnv(have []corev1.EnvVar, want map[string]string) (lines []string) {
	builtIn := []string{
		"HOSTNAME", "CONSUL_HOST", "CONFIG_BINDING_SERVICE", "CONFIG_BINDING_SERVICE_SERVICE_PORT",
		"CBS_CONFIG_URL", "DCAE_CA_CERTPATH", "SERVICE_TAGS", podIPVariable,
	}
	unseen := maps.Clone(want)
	for _, variable := range have {
		delete(unseen, variable.Name)
		switch value, wanted := want[variable.Name]; {
		case !wanted && !slices.Contains(builtIn, variable.Name):
			lines = append(lines, "variable "+variable.Name+" is set in the cluster, but not in the blueprint")
		case wanted && variable.ValueFrom == nil && variable.Value != value && variable.Value != literal(value):
			lines = append(lines, "variable "+variable.Name+" has another value in the cluster")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unseen)) {
		lines = append(lines, "variable "+name+" is not set in the cluster")
	}
	return lines
}

func checkOf(probe *corev1.Probe) string {
	switch {
	case probe == nil:
		return ""
	case probe.HTTPGet != nil:
		return fmt.Sprintf("%s :%s/%s", probe.HTTPGet.Scheme, probe.HTTPGet.Port.String(), strings.TrimPrefix(probe.HTTPGet.Path, "/"))
	case probe.Exec != nil:
		// Loopwright doubles each dollar sign, and Cloudify does not.
		return strings.ReplaceAll(strings.Join(probe.Exec.Command, " "), "$", "")
	}
	return "another kind"
}

func containerPorts(container corev1.Container) string {
	var ports []string
	for _, port := range container.Ports {
		ports = append(ports, fmt.Sprintf("%d/%s", port.ContainerPort, port.Protocol))
	}
	return asSet(ports)
}

func hostPorts(services []*corev1.Service) string {
	var ports []string
	for _, service := range services {
		for _, port := range service.Spec.Ports {
			if port.NodePort != 0 {
				ports = append(ports, fmt.Sprintf("%d/%s:%d", port.Port, port.Protocol, port.NodePort))
			}
		}
	}
	return asSet(ports)
}

func amounts(resources corev1.ResourceList) string {
	var all []string
	for name, quantity := range resources {
		all = append(all, string(name)+"="+quantity.String())
	}
	return asSet(all)
}

// blueprintMounts leaves out the volumes of add-ons, which are neither host paths nor optional.
func blueprintMounts(pod corev1.PodSpec, container corev1.Container) string {
	sources := map[string]string{}
	for _, volume := range pod.Volumes {
		if volume.HostPath != nil {
			sources[volume.Name] = path.Clean(volume.HostPath.Path)
		} else if from := volume.ConfigMap; from != nil && from.Optional != nil && *from.Optional {
			sources[volume.Name] = "ConfigMap " + from.Name
		}
	}
	var mounts []string
	for _, m := range container.VolumeMounts {
		if source, ok := sources[m.Name]; ok {
			mounts = append(mounts, source+" at "+path.Clean(m.MountPath)+map[bool]string{true: " (read-only)"}[m.ReadOnly])
		}
	}
	return asSet(mounts)
}

func asSet(items []string) string {
	slices.Sort(items)
	return strings.Join(slices.Compact(items), ", ")
}
