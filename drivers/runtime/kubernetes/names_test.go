package kubernetes

import (
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	"github.com/loopwright/loopwright/drivers/runtime"
)

// A change to these names would strand the objects of installs in flight.
func TestNamesNeverChange(t *testing.T) {
	assert.Equal(t, names{"dep-tca", "tca", "xtca", "xtca-ipv6", "tca-cacert", "tca-cert", "tca-env", "tca-secret", "tca-cert-password"}, namesOf(runtime.Component{Name: "other", DNSName: "tca"}))
	assert.Equal(t, "my-app-0e86b84b26", objectName("", "My_App", ""))
	assert.Equal(t, "s5g-2afd39e184", objectName("", "5g", ""))
	assert.Equal(t, "M-nchen-d7aea5c2d9", labelValue("München!"))
}

func TestAnyTextGivesValidDistinctNames(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	anyText := rapid.OneOf(rapid.String(), rapid.StringMatching(`[aA0._-]{0,4}`), rapid.StringMatching(`a{50,60}[aA0._-]{0,8}`))
	rapid.Check(t, func(t *rapid.T) {
		first := anyText.Draw(t, "text")
		objects, labels := map[string]bool{}, map[string]bool{}
		texts := map[string]bool{first: true, first + "-": true, first + "_": true, strings.ToUpper(first): true}
		for text := range texts {
			n := namesOf(runtime.Component{Name: text})
			for _, name := range []string{n.deployment, n.service, n.nodePort, n.nodePortIPv6, n.caCertificate, n.certificate, n.env, n.issued, n.storePassword} {
				require.Empty(t, validation.IsDNS1035Label(name), name)
				objects[name] = true
			}
			require.Empty(t, validation.IsDNS1123Label(hostname(text)))
			require.Empty(t, validation.IsValidLabelValue(labelValue(text)))
			labels[labelValue(text)] = true
		}
		require.Len(t, objects, 9*len(texts))
		require.Len(t, labels, len(texts))
	})
}
