package docker

import (
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/containerd/errdefs"

	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/text"
)

const maxReason = 400

// engineError is an error of the client, as one line without its boilerplate.
type engineError struct{ error }

func (e engineError) Error() string {
	return text.OneLine(strings.TrimPrefix(e.error.Error(), "Error response from daemon: "), maxReason)
}

func (e engineError) Unwrap() error { return e.error }

// failed says what could not be done, and whether trying again can help.
func (r *Runtime) failed(action string, cause error) error {
	err := fmt.Errorf("%s on the Docker engine at %s: %w", action, r.options.Name, engineError{cause})
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](cause)
	switch {
	case untrusted:
		return fault.Permanentf("%w; set the host's ca_file to the authority that signed its certificate", err)
	case mentions(cause, "tls: bad certificate", "tls: certificate required", "tls: unknown certificate authority", "tls: expired certificate", "HTTP request to an HTTPS server"):
		return fault.Permanentf("%w; set the host's ca_file, cert_file and key_file to ones that the engine accepts", err)
	case errdefs.IsInvalidArgument(cause), errdefs.IsUnauthorized(cause), errdefs.IsPermissionDenied(cause):
		return fault.Permanent(err)
	}
	return err
}

// mentions reads an error's text, for the many refusals that an engine sends as a plain 500.
func mentions(err error, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(err.Error(), phrase) })
}
