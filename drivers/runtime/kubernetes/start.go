package kubernetes

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/fault"
)

// Start creates the Deployment last, so that no pod runs if a name or a node port is taken.
func (r *Runtime) Start(ctx context.Context, c runtime.Component) error {
	if err := combine(r.Check(c)); err != nil {
		return fault.Permanent(err)
	}
	for _, need := range r.layout(c).needs {
		if err := r.require(ctx, need); err != nil {
			return err
		}
	}
	want := r.objects(c)
	if err := ensureAll(ctx, r.core.ConfigMaps(r.namespace), want.configMaps); err != nil {
		return err
	}
	if err := ensureAll(ctx, r.core.Secrets(r.namespace), want.secrets); err != nil {
		return err
	}
	if err := ensureAll(ctx, r.core.Services(r.namespace), want.services); err != nil {
		return err
	}
	if want.certificate != nil {
		if err := r.ensureCertificate(ctx, want.certificate); err != nil {
			return err
		}
	}
	_, err := ensure(ctx, r.apps.Deployments(r.namespace), want.deployment)
	return err
}

// require finds out now what would leave a pod pending, with only an Event to say why.
func (r *Runtime) require(ctx context.Context, n need) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	what, found := "ConfigMap "+n.name, false
	var err error
	if n.secret {
		var secret *corev1.Secret
		what = "Secret " + n.name
		if secret, err = r.core.Secrets(r.namespace).Get(ctx, n.name, metav1.GetOptions{}); err == nil {
			_, found = secret.Data[n.key]
		}
	} else {
		var configMap *corev1.ConfigMap
		if configMap, err = r.core.ConfigMaps(r.namespace).Get(ctx, n.name, metav1.GetOptions{}); err == nil {
			_, found = configMap.Data[n.key]
			found = found || configMap.BinaryData[n.key] != nil
		}
	}
	if !found && (err == nil || apierrors.IsNotFound(err)) {
		return fault.Permanentf("namespace %s has no %s with the key %s; create it, or correct %s%s", r.namespace, what, n.key, addOnSettings, n.setting)
	}
	return explain("read "+what, err)
}

func ensureAll[T object](ctx context.Context, client creator[T], objects []T) error {
	for _, want := range objects {
		if _, err := ensure(ctx, client, want); err != nil {
			return err
		}
	}
	return nil
}

type creator[T object] interface {
	Get(ctx context.Context, name string, options metav1.GetOptions) (T, error)
	Create(ctx context.Context, object T, options metav1.CreateOptions) (T, error)
}

// ensure creates the object unless its owner already has, and returns what the cluster holds.
//
// It looks before it creates, and again after a refusal: the API server hands
// out node ports and quota before it checks the name, so a repeated create is
// refused for what its own twin holds, even while that twin is still in flight.
func ensure[T object](ctx context.Context, client creator[T], want T) (T, error) {
	const tries, pause = 4, 300 * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	for try := 1; ; try++ {
		have, err := client.Get(ctx, want.GetName(), metav1.GetOptions{})
		if err == nil {
			return have, usable(have, want)
		}
		if !apierrors.IsNotFound(err) {
			return have, explain("read "+describe(want), err)
		}
		have, err = client.Create(ctx, want, metav1.CreateOptions{})
		maybeTwin := apierrors.IsAlreadyExists(err) || apierrors.IsForbidden(err) || portTaken(err)
		if !maybeTwin || try == tries {
			return have, explain("create "+describe(want), err)
		}
		if err := clock.Sleep(ctx, pause); err != nil {
			return have, explain("create "+describe(want), err)
		}
	}
}

// usable returns why an existing object cannot stand for the wanted one.
func usable(have, want object) error {
	has, wants := have.GetLabels(), want.GetLabels()
	holder := ""
	switch {
	case has[installationLabel] == "":
		holder = "was not created by Loopwright"
	case has[installationLabel] != wants[installationLabel]:
		holder = "belongs to another Loopwright installation"
	case has[ownerLabel] != wants[ownerLabel]:
		holder = fmt.Sprintf("belongs to deployment %q", has[deploymentLabel])
	case have.GetDeletionTimestamp() != nil:
		return fmt.Errorf("%s is still being deleted", describe(have))
	default:
		return nil
	}
	remedy := "remove it, or give the component another name"
	if wants[ownerLabel] == "" {
		remedy = "remove it, or use another namespace"
	}
	return fault.Permanentf("%s already exists in namespace %s and %s; %s", describe(have), have.GetNamespace(), holder, remedy)
}
