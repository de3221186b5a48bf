package nodes

import (
	"maps"
	"slices"

	"github.com/loopwright/loopwright/internal/plan"
)

// CheckSecrets refuses get_secret in the settings that name or describe
// something. Those are shown in titles, lists and other systems, where nothing can seal them.
func CheckSecrets(node plan.Node) (findings Findings) {
	public := []string{
		"image", "name", "dns_name", "service_id", "location_id", "ports", "volumes", "healthcheck", "livehealthcheck",
		"log_info", "tls_info", "external_cert", "msb_registration", "docker_host_override", "name_search",
		"policy_id", "policy_filter", "writerfqdn", "readerfqdn",
		"topic_name", "topic_description", "fqtn", "feed_name", "feed_version", "feed_description", "feed_id",
		"target_name_override", "name_to_register", "address_to_register", "port_to_register",
	}
	sections := append(slices.Collect(maps.Values(node.OperationInputs)), node.Properties)
	for _, relationship := range node.Relationships {
		sections = slices.AppendSeq(sections, maps.Values(relationship.OperationInputs))
	}
	for _, section := range sections {
		docker, _ := section["docker_config"].(map[string]any)
		for _, name := range public {
			if plan.ReadsSecret(section[name]) || plan.ReadsSecret(docker[name]) {
				findings.Problemf("%s cannot come from get_secret, since it is shown in clear", name)
			}
		}
	}
	return findings
}
