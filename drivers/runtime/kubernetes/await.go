package kubernetes

import (
	"context"
	"fmt"
	"net"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/loopwright/loopwright/drivers/runtime"
)

// Await watches the Deployment, its ReplicaSets and its pods. The address is the ClusterIP Service's.
func (r *Runtime) Await(ctx context.Context, c runtime.Component, report func(runtime.Status)) ([]string, error) {
	adopted, err := r.adoptionOf(ctx, c.Owner)
	if err != nil {
		return nil, err
	}
	kinds, name := r.kindsOf(c.Owner, adopted), namesOf(c).deployment
	if adopted != nil {
		name = adopted.Found.Deployment.Name
	}
	var (
		now      rollout
		reported runtime.Status
		shown    problem
	)
	watched := []kind{kinds.deployments, kinds.replicaSets, kinds.pods}
	if r.usesCertManager(c) {
		watched = append(watched, kinds.certificates)
	}
	err = follow(ctx, watched, func(objects []object) bool {
		now = newRollout(name, objects)
		if now.deployment == nil || now.complete() {
			return true
		}
		shown = shown.among(now.problems())
		status := runtime.Status{Ready: int(now.current.Status.AvailableReplicas), Problem: shown.text}
		if status.Problem == "" {
			status.Waiting = now.waiting()
		}
		if status != reported {
			reported = status
			report(status)
		}
		return false
	})
	switch {
	case err != nil:
		return nil, err
	case now.deployment == nil:
		return nil, fmt.Errorf("the Deployment %s was deleted before it became ready", name)
	case len(c.Ports) == 0:
		return nil, nil
	}
	return address(ctx, kinds.services, c)
}

func address(ctx context.Context, services kind, c runtime.Component) ([]string, error) {
	objects, _, err := services.list(ctx)
	if err != nil {
		return nil, err
	}
	name := namesOf(c).service
	for _, o := range objects {
		if service, ok := o.(*corev1.Service); ok && service.Name == name {
			return []string{net.JoinHostPort(service.Spec.ClusterIP, strconv.Itoa(c.Ports[0].Container))}, nil
		}
	}
	return nil, fmt.Errorf("the Service %s was deleted before the component became ready", name)
}
