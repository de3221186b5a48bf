package kubernetes

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
)

// yieldToAutoscaler leaves the number of replicas to a HorizontalPodAutoscaler, if the Deployment has one.
// An autoscaler neither scales to zero nor from it, so those changes stay ours.
func (r *Runtime) yieldToAutoscaler(ctx context.Context, have, corrected *appsv1.Deployment) error {
	if now, wanted := *have.Spec.Replicas, *corrected.Spec.Replicas; now == wanted || now == 0 || wanted == 0 {
		return nil
	}
	autoscalers := newKind("HorizontalPodAutoscalers", r.autoscaling.HorizontalPodAutoscalers(r.namespace), "")
	_, err := autoscalers.each(ctx, func(o object) {
		if target := o.(*autoscalingv1.HorizontalPodAutoscaler).Spec.ScaleTargetRef; target.Kind == "Deployment" && target.Name == have.Name {
			corrected.Spec.Replicas = have.Spec.Replicas
		}
	})
	return err
}
