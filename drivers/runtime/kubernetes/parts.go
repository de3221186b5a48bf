package kubernetes

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/loopwright/loopwright/drivers/drift"
	"github.com/loopwright/loopwright/drivers/runtime"
)

// part is one object that a component calls for, whatever its Go type.
type part interface {
	wanted() object
	// create leaves an existing object as it is, and apply corrects it.
	create(ctx context.Context) error
	apply(ctx context.Context) error
	// inspect returns no Problem if apply would change nothing.
	inspect(ctx context.Context) (problem drift.Problem, detail string, err error)
}

// parts are in the order of creation.
func (r *Runtime) parts(c runtime.Component, want objects) (parts []part) {
	for _, configMap := range want.ConfigMaps {
		parts = append(parts, typedPart[*corev1.ConfigMap]{client: r.core.ConfigMaps(r.namespace), want: configMap, correct: correctConfigMap})
	}
	for _, secret := range want.Secrets {
		correct := correctSecret
		if secret.Name == namesOf(c).storePassword {
			correct = correctPassword
		}
		parts = append(parts, typedPart[*corev1.Secret]{client: r.core.Secrets(r.namespace), want: secret, correct: correct})
	}
	for _, service := range want.Services {
		parts = append(parts, typedPart[*corev1.Service]{client: r.core.Services(r.namespace), want: service, correct: correctService})
	}
	if want.Certificate != nil {
		parts = append(parts, typedPart[*unstructured.Unstructured]{client: r.certificates, want: want.Certificate, correct: correctCertificate})
	}
	return append(parts, typedPart[*appsv1.Deployment]{
		client: r.apps.Deployments(r.namespace), want: want.Deployment, correct: correctDeployment, yield: r.yieldToAutoscaler,
	})
}

type typedPart[T copyable[T]] struct {
	client updater[T]
	want   T
	// correct overwrites those fields of have that are ours to decide.
	correct func(have, want T)
	// yield, if set, takes back corrections to fields that the site has put in other hands.
	yield func(ctx context.Context, have, corrected T) error
}

func (p typedPart[T]) wanted() object { return p.want }

func (p typedPart[T]) create(ctx context.Context) error {
	_, err := ensure(ctx, p.client, p.want)
	return err
}

func (p typedPart[T]) apply(ctx context.Context) error {
	return despiteConflicts(func() error {
		have, err := ensure(ctx, p.client, p.want)
		if err != nil {
			return err
		}
		corrected, err := p.corrected(ctx, have)
		if err != nil || len(differences(have, corrected)) == 0 {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		_, err = p.client.Update(ctx, corrected, metav1.UpdateOptions{})
		return explain("update "+describe(have), err)
	})
}

func (p typedPart[T]) inspect(ctx context.Context) (problem drift.Problem, detail string, err error) {
	err = despiteConflicts(func() error {
		problem, detail, err = p.inspectOnce(ctx)
		return err
	})
	return problem, detail, err
}

func (p typedPart[T]) inspectOnce(ctx context.Context) (drift.Problem, string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	have, err := p.client.Get(ctx, p.want.GetName(), metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return drift.Missing, "it does not exist", nil
	case err != nil:
		return "", "", explain("read "+describe(p.want), err)
	case have.GetDeletionTimestamp() != nil:
		return drift.Missing, "it is being deleted", nil
	}
	if holder := otherHolder(have, p.want.GetLabels()); holder != "" {
		return drift.Missing, "the object that has its name " + holder, nil
	}
	corrected, err := p.corrected(ctx, have)
	if err != nil {
		return "", "", err
	}
	found := differences(have, corrected)
	if len(found) == 0 {
		return "", "", nil
	}
	// Only the cluster knows what its admission rules, or a newer version's defaults, would put back.
	admitted, err := p.client.Update(ctx, corrected, metav1.UpdateOptions{DryRun: []string{metav1.DryRunAll}})
	if apierrors.IsConflict(err) {
		return "", "", explain("compare "+describe(have), err)
	} else if err == nil {
		if found = differences(have, admitted); len(found) == 0 {
			return "", "", nil
		}
	}
	return drift.Edited, inBrief(found), nil
}

func (p typedPart[T]) corrected(ctx context.Context, have T) (T, error) {
	corrected := have.DeepCopy()
	correctMeta(corrected, p.want)
	p.correct(corrected, p.want.DeepCopy())
	if p.yield == nil {
		return corrected, nil
	}
	return corrected, p.yield(ctx, have, corrected)
}

// despiteConflicts repeats a read and a write while others, such as a controller writing a status, get in between.
func despiteConflicts(readAndWrite func() error) error {
	return retry.RetryOnConflict(wait.Backoff{Steps: 8, Duration: 10 * time.Millisecond, Factor: 1.5, Jitter: 1}, readAndWrite)
}
