package rig

import (
	"context"
	"reflect"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"

	"github.com/loopwright/loopwright/workers"
)

// Interceptor stands around each attempt at an activity. An error that it returns takes the place of the activity's result.
type Interceptor func(ctx context.Context, run func() error) error

// Intercept returns steps that run through an Interceptor, local activities included.
func Intercept(steps workers.Steps, around Interceptor) workers.Steps {
	return intercepted{steps: steps, around: around}
}

type intercepted struct {
	worker.ActivityRegistry
	steps  workers.Steps
	around Interceptor
}

func (i intercepted) Register(registry worker.ActivityRegistry) {
	i.ActivityRegistry = registry
	i.steps.Register(i)
}

// RegisterActivityWithOptions takes a function whose first argument is a context, and whose last result is an error.
func (i intercepted) RegisterActivityWithOptions(function any, options activity.RegisterOptions) {
	inner := reflect.ValueOf(function)
	i.ActivityRegistry.RegisterActivityWithOptions(reflect.MakeFunc(inner.Type(), func(args []reflect.Value) (results []reflect.Value) {
		for result := range inner.Type().Outs() {
			results = append(results, reflect.Zero(result))
		}
		last := len(results) - 1
		err := i.around(args[0].Interface().(context.Context), func() error {
			results = inner.Call(args)
			err, _ := results[last].Interface().(error)
			return err
		})
		results[last] = reflect.ValueOf(&err).Elem()
		return results
	}).Interface(), options)
}
