package kubernetes

import (
	"cmp"
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/loopwright/loopwright/drivers/drift"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
)

// NewOffline returns a runtime for planning. It checks, names and renders
// components as that of New does, but reads no credentials and runs nothing.
// The namespace defaults to "default".
func NewOffline(options Options) (runtime.Runtime, error) {
	options.Namespace = cmp.Or(options.Namespace, metav1.NamespaceDefault)
	site, err := options.site()
	return planner{site}, err
}

type planner struct{ site }

var _ interface {
	runtime.Keeper
	runtime.Adopter
} = planner{}

var errOffline = fault.Permanent(errors.New("this runtime only plans, and has no cluster"))

func (p planner) Target() string { return "kubernetes:/namespaces/" + p.namespace }

func (planner) Start(context.Context, runtime.Component) error { return errOffline }

func (planner) Await(context.Context, runtime.Component, func(runtime.Status)) ([]string, error) {
	return nil, errOffline
}

func (planner) Remove(context.Context, runtime.Owner) error { return errOffline }

func (planner) Apply(context.Context, runtime.Component) error { return errOffline }

func (planner) Inspect(context.Context, runtime.Component) ([]drift.Finding, error) {
	return nil, errOffline
}

func (planner) Owned(context.Context, string) ([]runtime.Owned, error) { return nil, errOffline }

func (planner) Discover(context.Context, string) ([]runtime.Foreign, error) { return nil, errOffline }

func (planner) Compare(context.Context, runtime.Component) ([]string, error) { return nil, errOffline }

func (planner) Adopt(context.Context, runtime.Component) error { return errOffline }

func (planner) Disown(context.Context, runtime.Owner) error { return errOffline }
