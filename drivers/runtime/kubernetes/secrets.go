package kubernetes

import (
	"crypto/rand"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/loopwright/loopwright/drivers/runtime"
)

// secrets holds a new password every time. Start never replaces a Secret, so the first one stays.
func (s site) secrets(c runtime.Component) (secrets []*corev1.Secret) {
	add := func(name string, values map[string]string) {
		secrets = append(secrets, &corev1.Secret{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
			ObjectMeta: s.meta(c, name),
			StringData: values,
		})
	}
	names := namesOf(c)
	if hidden := secretEnv(c, s.envValues(c, s.layout(c).caFile)); len(hidden) > 0 {
		add(names.env, hidden)
	}
	if s.usesCertManager(c) {
		// cert-manager overwrites whichever Secret has this name, so the name is claimed first.
		add(names.issued, nil)
		if c.AddOns.ExternalCertificate.Type != pemType {
			add(names.storePassword, map[string]string{passwordKey: rand.Text()})
		}
	}
	return secrets
}

func secretEnv(c runtime.Component, env map[string]string) map[string]string {
	hidden := map[string]string{}
	for _, name := range c.SecretEnv {
		if value, set := env[name]; set && name != podIPVariable {
			hidden[name] = value
		}
	}
	return hidden
}

func secretVariable(name, secret, key string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{
		SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: secret}, Key: key},
	}}
}
