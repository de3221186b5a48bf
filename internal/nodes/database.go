package nodes

import (
	"strings"

	"github.com/loopwright/loopwright/drivers/pgaas"
	"github.com/loopwright/loopwright/internal/plan"
)

// The node types that DecodeDatabase and DecodeDatabaseCluster read, and that of
// a key pair, which has no properties.
const (
	DatabaseType        = "dcae.nodes.pgaas.database"
	DatabaseClusterType = "dcae.nodes.pgaas.cluster"
	KeyPairType         = "dcae.nodes.ssh.keypair"

	runsOnClusterType = "dcae.relationships.database_runson_pgaas_cluster"
	usesKeyPairType   = "dcae.relationships.pgaas_cluster_uses_sshkeypair"
)

// Database is a node that makes or uses a database.
type Database struct {
	Name pgaas.Name
	// Writer is zero if it is left to the cluster.
	Writer pgaas.Address
	// Cluster names the node that the database runs on, if any.
	Cluster     string
	UseExisting bool
}

// DecodeDatabase reads a database node.
func DecodeDatabase(node plan.Node) (Database, Findings) {
	var findings Findings
	properties := field{value: node.Properties, findings: &findings}
	writer := properties.get("writerfqdn")
	d := Database{
		Name:        pgaas.Name(properties.get("name").requiredText()),
		Writer:      serverAddress(writer),
		UseExisting: properties.get("use_existing").flag(),
	}
	if err := d.Name.Check(); err != nil && d.Name != "" {
		findings.Problemf("name %v", err)
	}
	if clusters := relatedBy(node, runsOnClusterType); len(clusters) == 1 {
		d.Cluster = clusters[0]
	} else if writer.value == nil || writer.value == "" {
		findings.Problemf("it needs a writerfqdn, or exactly one relationship of type %s", runsOnClusterType)
	}
	return d, findings
}

// DatabaseCluster is a node that stands for a PostgreSQL server.
type DatabaseCluster struct {
	Writer, Reader  pgaas.Address
	InitialPassword string
	// KeyPair names the node that holds the cluster's keys. With use_existing there is none.
	KeyPair string
}

// DecodeDatabaseCluster reads a cluster node.
func DecodeDatabaseCluster(node plan.Node) (DatabaseCluster, Findings) {
	var findings Findings
	properties := field{value: node.Properties, findings: &findings}
	writer, useExisting := properties.get("writerfqdn"), properties.get("use_existing")
	if writer.value == nil || writer.value == "" {
		findings.Problemf("writerfqdn must not be empty")
	}
	c := DatabaseCluster{Writer: serverAddress(writer), Reader: serverAddress(properties.get("readerfqdn"))}
	existing := useExisting.flag()
	if !existing {
		c.InitialPassword = properties.get("initialpassword").text()
	}
	if port := properties.get("port").text(); port != "" && port != "5432" {
		findings.Warningf("port has no effect: write writerfqdn as host:port")
	}
	if keyPairs := relatedBy(node, usesKeyPairType); len(keyPairs) == 1 {
		c.KeyPair = keyPairs[0]
	} else if len(keyPairs) > 1 || !existing && !useExisting.deferred() {
		findings.Problemf("it needs exactly one relationship of type %s, or none with use_existing", usesKeyPairType)
	}
	return c, findings
}

// serverAddress is zero for a field that is empty.
func serverAddress(f field) pgaas.Address {
	written := f.text()
	if written == "" {
		return pgaas.Address{}
	}
	address, err := pgaas.ParseAddress(strings.TrimSpace(written))
	if err != nil {
		f.findings.Problemf("%s %v", f.path, err)
	}
	return address
}

func relatedBy(node plan.Node, relationshipType string) (targets []string) {
	for _, relationship := range node.Relationships {
		if relationship.Is(relationshipType) {
			targets = append(targets, relationship.Target)
		}
	}
	return targets
}
