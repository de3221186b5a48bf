package growth

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/google/uuid"

	"github.com/loopwright/loopwright/internal/requestid"
	"github.com/loopwright/loopwright/internal/store"
)

// URLAttribute says where a controller is reached. It is set before that starts.
const URLAttribute = "url"

// Bootstrap gets a machine with a controller on it, and returns the controller's URL. It goes on
// where an earlier call was cut off, and only checks on a controller that is there already.
func (k Keeper) Bootstrap(ctx context.Context, out io.Writer, cloud, template string, controller Controller) (url string, err error) {
	machines := Machines{Cloud: cloud, Template: template, Count: 1}
	for {
		found, err := k.find(ctx, controllerID)
		switch {
		case errors.Is(err, store.ErrNotFound):
			err = k.install(ctx, out, machines, controller)
		case err != nil:
		case found.last.MayRemove():
			// What an earlier run left must go first.
			err = ignoreFailure(k.follow(ctx, out, found.last.ID))
		case found.Machines != machines || *found.Controller != controller:
			c := found.Controller
			return "", fmt.Errorf("this data directory has a controller on template %s of cloud %s, with --port %d --cbs-port %d --ui-port %d --bind %q: ask for the same, tear it down, or choose another --data-dir",
				found.Template, found.Cloud, c.Port, c.BindingPort, c.UIPort, c.Bind)
		case found.State == store.Installed:
			return k.checkOn(ctx, found)
		default:
			// An earlier run's install may have run out of time while no server was there for it.
			err = ignoreFailure(k.follow(ctx, out, found.last.ID))
		}
		if err != nil {
			return "", err
		}
	}
}

func ignoreFailure(err error) error {
	if _, failed := errors.AsType[*failedError](err); failed {
		return nil
	}
	return err
}

func (k Keeper) install(ctx context.Context, out io.Writer, machines Machines, controller Controller) error {
	planned, err := machines.plan(Role{Controller: &controller})
	if err = errors.Join(err, k.Source.Credentials.ensureToken()); err != nil {
		return err
	}
	o, err := k.Desk.InstallOwn(requestid.With(ctx, uuid.NewString()), controllerID, planned)
	if err != nil {
		return err
	}
	return k.follow(ctx, out, o.ID)
}

func (k Keeper) checkOn(ctx context.Context, controller own) (url string, err error) {
	client, err := k.clientOf(ctx, controller)
	if err == nil {
		err = client.Ready(ctx)
	}
	if err != nil {
		return "", fmt.Errorf("the controller is installed, but %w; on its machine, sh controller/service.sh start starts it again", err)
	}
	return client.URL(), nil
}

func (k Keeper) clientOf(ctx context.Context, controller own) (*Client, error) {
	var url string
	if err := k.Desk.Store.Attribute(ctx, controller.Incarnation, store.Instance{Node: programNode}, URLAttribute, &url); err != nil {
		return nil, err
	}
	return k.Source.Credentials.client(url)
}
