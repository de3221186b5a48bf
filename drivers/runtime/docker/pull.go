package docker

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/distribution/reference"
	"github.com/moby/moby/api/pkg/authconfig"
	"github.com/moby/moby/api/types/registry"
	"github.com/moby/moby/client"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
)

// Prepare pulls the image if the engine lacks it, or if the component always wants that.
func (r *Runtime) Prepare(ctx context.Context, c runtime.Component) error {
	image, err := reference.ParseNormalizedNamed(c.Image)
	if err != nil {
		return fault.Permanentf("image %q is not an image name: %w", c.Image, err)
	}
	// Asked in any case, so that a fault of the engine is not blamed on the registry.
	callCtx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if _, err = r.engine.ImageInspect(callCtx, c.Image); err != nil && !errdefs.IsNotFound(err) {
		return r.failed("look for image "+c.Image, err)
	}
	if err == nil && !c.AlwaysPull {
		return nil
	}
	host := reference.Domain(image)
	if err := r.pull(ctx, c.Image, host); err != nil {
		return r.pullFailed(c.Image, host, err)
	}
	return nil
}

func (r *Runtime) pull(ctx context.Context, image, host string) (err error) {
	var options client.ImagePullOptions
	if login, found := r.options.Logins[host]; found {
		options.RegistryAuth, err = authconfig.Encode(registry.AuthConfig{Username: login.Username, Password: login.Password, ServerAddress: host})
		if err != nil {
			return err
		}
	}
	progress, err := r.engine.ImagePull(ctx, image, options)
	if err != nil {
		return err
	}
	return progress.Wait(ctx)
}

func (r *Runtime) pullFailed(image, host string, cause error) error {
	login, hasLogin := r.options.Logins[host]
	shown := cause
	// The engine passes on whatever the registry says.
	if login.Password != "" && mentions(cause, login.Password) {
		shown = errors.New(strings.ReplaceAll(cause.Error(), login.Password, mask))
	}
	err := fmt.Errorf("pull image %s on the Docker engine at %s: %w", image, r.options.Name, engineError{shown})

	denied := errdefs.IsUnauthorized(cause) || errdefs.IsPermissionDenied(cause) ||
		mentions(cause, "unauthorized", "401 Unauthorized", "403 Forbidden", "no basic auth credentials", "access denied", "denied: ")
	switch {
	case denied && hasLogin:
		return fault.Permanentf("%w; check the image's name, and the login for %s under docker.registries", err, host)
	case denied:
		return fault.Permanentf("%w; check the image's name, or add a login for %s under docker.registries", err, host)
	case errdefs.IsNotFound(cause), errdefs.IsInvalidArgument(cause), mentions(cause, "manifest unknown", "no matching manifest"):
		return fault.Permanentf("%w; check the image's name and tag", err)
	case mentions(cause, "x509: ", "HTTP response to HTTPS client"):
		return fault.Permanentf("%w; make the engine trust %s", err, host)
	}
	return err
}
