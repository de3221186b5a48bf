package kubernetes

import (
	"crypto/tls"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/loopwright/loopwright/internal/fault"
)

const grantTheRole = "grant Loopwright the Role in docs/kubernetes.md, or check the cluster's admission rules"

// explain says which action failed. Refusals become permanent and gain a remedy.
func explain(action string, err error) error {
	if err == nil {
		return nil
	}
	if remedy := remedyFor(err); remedy != "" {
		return fault.Permanentf("%s: %w; %s", action, err, remedy)
	}
	return fmt.Errorf("%s: %w", action, err)
}

// remedyFor returns "" for a passing error. The API gives several refusals
// the same code, so their wording chooses among the remedies.
func remedyFor(err error) string {
	says := func(words string) bool { return strings.Contains(err.Error(), words) }
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case untrusted:
		return "check the server and certificate authority in the kubeconfig"
	case apierrors.IsUnauthorized(err):
		return "renew Loopwright's credentials for the cluster"
	case apierrors.IsNotFound(err) && says("namespaces"), apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return "create the namespace, or configure another"
	case apierrors.IsForbidden(err) && says("status unknown for quota"):
		return "" // A new quota is still being counted.
	case apierrors.IsForbidden(err) && says("quota"):
		return "raise the namespace's quota, or remove something from it"
	case apierrors.IsForbidden(err):
		return grantTheRole
	case portTaken(err):
		return "choose another host port, or remove the Service that has it"
	case apierrors.IsInvalid(err) && says("range of valid ports"):
		return "choose a host port in that range, or 0 for none"
	case apierrors.IsInvalid(err) && says("ipFamilies"):
		return "use an IP family that the cluster has"
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err), apierrors.IsRequestEntityTooLargeError(err):
		return "correct the blueprint or its inputs"
	}
	return ""
}

func portTaken(err error) bool {
	return apierrors.IsInvalid(err) && strings.Contains(err.Error(), "port is already allocated")
}

// combine puts errors on one line. The result is permanent only if all of them are.
func combine(errs []error) error {
	if len(errs) == 0 {
		return nil
	}
	cause, messages := errs[0], []string{}
	for _, err := range errs {
		messages = append(messages, err.Error())
		if !fault.IsPermanent(err) {
			cause = err
		}
	}
	return combinedError{strings.Join(messages, "; "), cause}
}

type combinedError struct {
	message string
	cause   error
}

func (e combinedError) Error() string { return e.message }
func (e combinedError) Unwrap() error { return e.cause }
