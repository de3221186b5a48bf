package kubernetes

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestPodsThatReplaceAdoptedOnesCanOpenTheIssuedStores(t *testing.T) {
	secret := func(name, password string) objects {
		return objects{Secrets: []*corev1.Secret{{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string][]byte{passwordKey: []byte(password)}}}}
	}
	adopted, ours := adoption{Found: secret("app-x7k2p", "found")}, secret("app-cert-password", "new")
	adopted.keepPassword(ours, "app-cert-password")
	assert.Equal(t, secret("app-cert-password", "found"), ours)
}
