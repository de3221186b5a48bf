package kubernetes

import (
	"fmt"
	"net"
	"strconv"

	k8sruntime "k8s.io/apimachinery/pkg/runtime"

	"github.com/loopwright/loopwright/drivers/runtime"
)

const (
	mask = "********"
	// addOnSettings is where the configuration keeps AddOns.
	addOnSettings = "kubernetes.add_ons."
)

// Address is the ClusterIP Service's name and first port, which reach the component from its own namespace.
func (site) Address(c runtime.Component) string {
	if len(c.Ports) == 0 {
		return ""
	}
	return net.JoinHostPort(namesOf(c).service, strconv.Itoa(c.Ports[0].Container))
}

// Warnings lists what the blueprint asks for in vain, and what the cluster may well refuse.
func (s site) Warnings(c runtime.Component) (warnings []string) {
	if c.AddOns.LogDirectory != "" && s.addOns.LogSidecar == nil {
		warnings = append(warnings, "log_directory is ignored: no sidecar ships the logs unless "+addOnSettings+"log_sidecar is configured")
	}
	if c.AddOns.ServerCertificate && s.addOns.TLSInit == nil {
		warnings = append(warnings, "use_tls is ignored: the component gets no certificate unless "+addOnSettings+"tls_init is configured")
	}
	if c.AddOns.MSB != nil && len(c.Ports) == 0 {
		warnings = append(warnings, "msb_registration is ignored: the component has no port, and so no Service to announce")
	}
	if s.nodePorts == (PortRange{}) {
		usual := PortRange{First: 30000, Last: 32767}
		for _, port := range usual.refused(c.Ports) {
			warnings = append(warnings, fmt.Sprintf("host port %d is outside %s, so most clusters refuse it; state yours as kubernetes.node_ports", port, usual.text()))
		}
	}
	return warnings
}

// Render returns the objects as manifests, with the values of Secrets masked.
func (s site) Render(c runtime.Component) (manifests []any) {
	all := s.objects(c)
	for _, secret := range all.Secrets {
		secret.StringData = map[string]string{}
		for key := range secret.Data {
			secret.StringData[key] = mask
		}
		secret.Data = nil
	}
	// A plan has more readers than the cluster, and nobody should get to test guesses against it.
	delete(all.Deployment.Spec.Template.Annotations, contentsAnnotation)
	for _, o := range all.list() {
		manifests = append(manifests, fieldsOf(o))
	}
	return manifests
}

// fieldsOf returns an object as a person would write it.
func fieldsOf(o object) map[string]any {
	// This fails only for Go types that JSON cannot hold.
	fields, _ := k8sruntime.DefaultUnstructuredConverter.ToUnstructured(o)
	prune(fields)
	return fields
}

// prune drops the empty sections, such as status, that Go's structs leave behind.
func prune(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			prune(item)
		}
	case map[string]any:
		for key, member := range value {
			prune(member)
			if section, isSection := member.(map[string]any); member == nil || isSection && len(section) == 0 && key != "emptyDir" {
				delete(value, key)
			}
		}
	}
}
