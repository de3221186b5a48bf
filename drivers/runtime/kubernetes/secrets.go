package kubernetes

import (
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/loopwright/loopwright/drivers/runtime"
)

// secrets holds a new password every time. Only the first is stored.
func (s site) secrets(c runtime.Component) (secrets []*corev1.Secret) {
	add := func(name string, values map[string]string) {
		data := map[string][]byte{}
		for key, value := range values {
			data[key] = []byte(value)
		}
		secrets = append(secrets, &corev1.Secret{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
			ObjectMeta: s.meta(c, name),
			Data:       data,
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

// contentsDigest stands for what pods read from the component's Secret and ConfigMap as they
// start, so that a change there replaces them. It is "" if they read nothing. Those who may
// see pods but not Secrets see it too, so it is salted and slow to guess from.
func (s site) contentsDigest(c runtime.Component) string {
	const rounds, length = 10_000, 16
	hidden := secretEnv(c, s.envValues(c, s.layout(c).caFile))
	if len(hidden) == 0 && s.caPEM == "" {
		return ""
	}
	// This fails only for a length or a salt that is out of range.
	sum, _ := pbkdf2.Key(sha256.New, fmt.Sprintf("%q %q", hidden, s.caPEM), []byte(contentsAnnotation+c.Owner.ID), rounds, length)
	return hex.EncodeToString(sum)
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
