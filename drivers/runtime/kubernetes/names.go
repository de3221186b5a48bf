package kubernetes

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/loopwright/loopwright/drivers/runtime"
)

const (
	manager = "loopwright"

	ownPrefix         = "loopwright/"
	ownerLabel        = ownPrefix + "owner"
	installationLabel = ownPrefix + "installation"
	adoptionLabel     = ownPrefix + "adoption"
	managedByLabel    = "app.kubernetes.io/managed-by"

	// Cloudify sets these too.
	appLabel        = "app"
	workloadLabel   = "k8sdeployment"
	deploymentLabel = "cfydeployment"
	nodeLabel       = "cfynode"
	instanceLabel   = "cfynodeinstance"

	contentsAnnotation         = ownPrefix + "contents"
	defaultContainerAnnotation = "kubectl.kubernetes.io/default-container"
	msbServiceAnnotation       = "msb.onap.org/service-info"

	maxName = validation.DNS1035LabelMaxLength
)

var (
	notInName  = regexp.MustCompile(`[^a-z0-9-]+`)
	notInLabel = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)
)

// names are those of a component's objects.
type names struct {
	deployment, service, nodePort, nodePortIPv6, caCertificate string
	// env, issued and storePassword are Secrets.
	certificate, env, issued, storePassword string
}

func namesOf(c runtime.Component) names {
	base := cmp.Or(c.DNSName, c.Name)
	return names{
		deployment:    objectName("dep-", base, ""),
		service:       objectName("", base, ""),
		nodePort:      objectName("x", base, ""),
		nodePortIPv6:  objectName("x", base, "-ipv6"),
		caCertificate: objectName("", base, "-cacert"),
		certificate:   objectName("", base, "-cert"),
		env:           objectName("", base, "-env"),
		issued:        objectName("", base, "-secret"),
		storePassword: objectName("", base, "-cert-password"),
	}
}

// objectName is prefix+base+suffix if every kind of object may have that name.
// Otherwise base is tidied and cut, and a digest keeps it apart from its look-alikes.
func objectName(prefix, base, suffix string) string {
	if name := prefix + base + suffix; len(validation.IsDNS1035Label(name)) == 0 {
		return name
	}
	head := prefix + notInName.ReplaceAllString(strings.ToLower(base), "-")
	if head == "" || head[0] < 'a' {
		head = "s" + head
	}
	tail := "-" + digest(base) + suffix
	return strings.TrimRight(head[:min(len(head), maxName-len(tail))], "-") + tail
}

// labelValue is to a label what objectName is to a name.
func labelValue(s string) string {
	if len(validation.IsValidLabelValue(s)) == 0 {
		return s
	}
	head, tail := notInLabel.ReplaceAllString(s, "-"), "-"+digest(s)
	head = strings.TrimRight(head[:min(len(head), maxName-len(tail))], "-_.")
	return strings.TrimLeft(head+tail, "-_.")
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:5])
}

// ownerLabels select all that the owner created, and nothing else.
func ownerLabels(owner runtime.Owner) labels.Set {
	return labels.Set{ownerLabel: labelValue(owner.ID), installationLabel: labelValue(owner.Installation)}
}

// marks are the labels that make an object Loopwright's.
func marks(owner runtime.Owner) labels.Set {
	return labels.Merge(ownerLabels(owner), labels.Set{managedByLabel: manager})
}

// componentLabels add those that DCAE's tools and dashboards select by.
func componentLabels(c runtime.Component) labels.Set {
	return labels.Merge(marks(c.Owner), labels.Set{
		appLabel:        labelValue(cmp.Or(c.DNSName, c.Name)),
		workloadLabel:   namesOf(c).deployment,
		deploymentLabel: labelValue(c.Owner.Deployment),
		nodeLabel:       labelValue(c.Owner.Node),
		instanceLabel:   labelValue(c.Owner.Instance),
	})
}
