package kubernetes

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/loopwright/loopwright/drivers/drift"
	"github.com/loopwright/loopwright/drivers/runtime"
)

// Apply changes the Deployment last, so that no pod is replaced if a name or a node port is taken.
func (r *Runtime) Apply(ctx context.Context, c runtime.Component) error {
	parts, err := r.startableParts(ctx, c)
	if err != nil {
		return err
	}
	surplus, err := r.surplus(ctx, c.Owner, parts)
	if err != nil {
		return err
	}
	// A node port may be moving from one Service to another.
	if err := deleteIf(ctx, surplus, holdsNodePorts); err != nil {
		return err
	}
	for _, p := range parts {
		if err := p.apply(ctx); err != nil {
			return err
		}
	}
	return deleteIf(ctx, surplus, func(o object) bool { return !holdsNodePorts(o) })
}

// surplus returns the owner's objects that are none of the parts.
func (r *Runtime) surplus(ctx context.Context, owner runtime.Owner, parts []part) ([]listed, error) {
	all, err := listAll(ctx, r.kindsOf(owner, nil).made())
	return slices.DeleteFunc(all, func(l listed) bool {
		return slices.ContainsFunc(parts, func(p part) bool { return describe(p.wanted()) == describe(l.object) })
	}), err
}

func holdsNodePorts(o object) bool {
	service, ok := o.(*corev1.Service)
	return ok && service.Spec.Type == corev1.ServiceTypeNodePort
}

func deleteIf(ctx context.Context, objects []listed, chosen func(object) bool) error {
	for _, l := range objects {
		if !chosen(l.object) || !needsDelete(l.object) {
			continue
		}
		if err := deleteExactly(ctx, l.kind, l.object); err != nil {
			return err
		}
	}
	return nil
}

// Inspect reads each object by its name, which costs the same in a namespace of any size.
func (r *Runtime) Inspect(ctx context.Context, c runtime.Component) ([]drift.Finding, error) {
	parts, _, err := r.partsOf(ctx, c)
	if err != nil {
		return nil, err
	}
	var found []drift.Finding
	for _, p := range parts {
		problem, detail, err := p.inspect(ctx)
		if err != nil {
			return nil, err
		}
		if problem != "" {
			found = append(found, drift.Finding{Object: fullName(p.wanted()), Problem: problem, Detail: detail})
		}
	}
	return found, nil
}

// Owned names a ReplicaSet or a pod only if it is an orphan. The others go with their Deployment.
func (r *Runtime) Owned(ctx context.Context, installation string) ([]runtime.Owned, error) {
	selector := installationLabel + "=" + labelValue(installation) + "," + ownerLabel
	byID := map[string]runtime.Owned{}
	for _, kind := range r.kinds(selector, selector).all() {
		_, err := kind.each(ctx, func(o object) {
			if isControlledReplica(o) {
				return
			}
			has := o.GetLabels()
			owned := byID[has[ownerLabel]]
			if owned.Objects == nil {
				owned.Owner = runtime.Owner{
					ID: has[ownerLabel], Installation: installation,
					Deployment: has[deploymentLabel], Node: has[nodeLabel], Instance: has[instanceLabel],
				}
			}
			owned.Objects = append(owned.Objects, fullName(o))
			byID[owned.Owner.ID] = owned
		})
		if err != nil {
			return nil, err
		}
	}
	var all []runtime.Owned
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		all = append(all, byID[id])
	}
	return all, nil
}
