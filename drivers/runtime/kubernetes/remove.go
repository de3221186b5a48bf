package kubernetes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/loopwright/loopwright/drivers/runtime"
)

// Remove deletes the record of an adoption last, since only that leads to the adopted pods.
func (r *Runtime) Remove(ctx context.Context, owner runtime.Owner) error {
	adopted, err := r.adoptionOf(ctx, owner)
	// Without the record, adopted pods still go with their Deployment.
	damaged := errors.Is(err, errDamaged)
	if err != nil && !damaged {
		return err
	}
	if err := removeAll(ctx, r.kindsOf(owner, adopted).all()); err != nil || adopted == nil && !damaged {
		return err
	}
	return removeAll(ctx, []kind{r.adoptionKind(owner)})
}

// removeAll deletes and watches until a fresh listing finds nothing.
func removeAll(ctx context.Context, kinds []kind) error {
	for {
		left, err := sweep(ctx, kinds)
		if err != nil || len(left) == 0 {
			return err
		}
		err = follow(ctx, kinds, func(objects []object) bool {
			left = objects
			return len(left) == 0 || slices.ContainsFunc(left, needsDelete)
		})
		if err != nil {
			return fmt.Errorf("waiting for %s to go: %w", summarize(left), err)
		}
	}
}

// sweep deletes what it can, going on past failures, and returns all that it found.
func sweep(ctx context.Context, kinds []kind) (found []object, err error) {
	var failures []error
	for _, kind := range kinds {
		objects, _, err := kind.list(ctx)
		if err != nil {
			failures = append(failures, err)
			if _, answered := errors.AsType[*apierrors.StatusError](err); !answered {
				break // The other kinds are behind the same dead connection.
			}
		}
		for _, o := range objects {
			if !needsDelete(o) {
				continue
			}
			if err := deleteExactly(ctx, kind, o); err != nil {
				failures = append(failures, err)
			}
		}
		found = append(found, objects...)
	}
	return found, combine(failures)
}

// needsDelete leaves ReplicaSets and Pods to the garbage collector unless
// someone orphaned them; their controller would only replace them.
func needsDelete(o object) bool {
	return !isControlledReplica(o) && o.GetDeletionTimestamp() == nil
}

func isControlledReplica(o object) bool {
	switch o.(type) {
	case *appsv1.ReplicaSet, *corev1.Pod:
		return metav1.GetControllerOf(o) != nil
	}
	return false
}

// deleteExactly spares any newer object that has taken the name.
func deleteExactly(ctx context.Context, kind kind, o object) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	options := metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(o.GetUID()))}
	switch o.(type) {
	case *appsv1.Deployment, *appsv1.ReplicaSet:
		options.PropagationPolicy = new(metav1.DeletePropagationForeground)
	}
	err := kind.delete(ctx, o.GetName(), options)
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return explain("delete "+describe(o), err)
}

// summarize names the first few objects, and the finalizers that hold them.
func summarize(objects []object) string {
	const shown = 5
	var parts []string
	for _, o := range objects[:min(len(objects), shown)] {
		part := describe(o)
		if finalizers := o.GetFinalizers(); len(finalizers) > 0 {
			part += " (finalizer " + strings.Join(finalizers, ", ") + ")"
		}
		parts = append(parts, part)
	}
	if len(objects) > shown {
		parts = append(parts, fmt.Sprintf("%d more", len(objects)-shown))
	}
	return strings.Join(parts, ", ")
}
