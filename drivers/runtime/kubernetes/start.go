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
	parts, err := r.startableParts(ctx, c)
	if err != nil {
		return err
	}
	for _, p := range parts {
		if err := p.create(ctx); err != nil {
			return err
		}
	}
	return nil
}

// partsOf returns what the component consists of, and what its pods need from the site.
func (r *Runtime) partsOf(ctx context.Context, c runtime.Component) ([]part, []need, error) {
	if err := combine(r.Check(c)); err != nil {
		return nil, nil, fault.Permanent(err)
	}
	adopted, err := r.adoptionOf(ctx, c.Owner)
	if err != nil {
		return nil, nil, err
	}
	if adopted == nil {
		return r.parts(c, r.objects(c)), r.layout(c).needs, nil
	}
	want, foundPods := r.adoptedObjects(c, adopted)
	if foundPods {
		return r.parts(c, want), nil, nil
	}
	return r.parts(c, want), r.layout(c).needs, nil
}

func (r *Runtime) startableParts(ctx context.Context, c runtime.Component) ([]part, error) {
	parts, needs, err := r.partsOf(ctx, c)
	if err != nil {
		return nil, err
	}
	for _, need := range needs {
		if err := r.require(ctx, need); err != nil {
			return nil, err
		}
	}
	return parts, nil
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
	holder := otherHolder(have, want.GetLabels())
	if holder == "" && have.GetDeletionTimestamp() != nil {
		return fmt.Errorf("%s is still being deleted", describe(have))
	} else if holder == "" {
		return nil
	}
	remedy := "remove it, or give the component another name"
	if want.GetLabels()[ownerLabel] == "" {
		remedy = "remove it, or use another namespace"
	}
	return fault.Permanentf("%s already exists in namespace %s and %s; %s", describe(have), have.GetNamespace(), holder, remedy)
}

// otherHolder says whose an object is, or "" if it has the owner that the labels name.
func otherHolder(have object, wants map[string]string) string {
	switch has := have.GetLabels(); {
	case has[installationLabel] == "":
		return "was not created by Loopwright"
	case has[installationLabel] != wants[installationLabel]:
		return "belongs to another Loopwright installation"
	case has[ownerLabel] != wants[ownerLabel]:
		return fmt.Sprintf("belongs to deployment %q", has[deploymentLabel])
	}
	return ""
}
