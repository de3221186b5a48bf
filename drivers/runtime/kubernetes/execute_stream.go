package kubernetes

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	// maxUnreadInput fits in a pipe. With more than a pipe's worth left unread,
	// containerd may never answer, or the exit code is lost and reads as 0.
	maxUnreadInput = 32 << 10
	// runAndDrain runs its arguments, without interpreting them, and then reads the rest of the input.
	runAndDrain = `(exec "$@"); code=$?; cat >/dev/null; exit $code`

	maxExecReason = 600
)

// commandQuery matches a command's arguments in the URLs that errors quote. They may hold secrets.
var commandQuery = regexp.MustCompile(`\?command=[^\s"]*`)

// draining returns a command that leaves no large input unread, if the image has the means.
func (r *Runtime) draining(ctx context.Context, pod corev1.Pod, command runtime.Command) runtime.Command {
	if len(command.Input) <= maxUnreadInput {
		return command
	}
	if r.stream(ctx, pod, runtime.Command{Arguments: []string{"/bin/sh", "-c", "cat </dev/null"}}, io.Discard) == nil {
		command.Arguments = slices.Concat([]string{"/bin/sh", "-c", runAndDrain, "sh"}, command.Arguments)
	}
	return command
}

func (r *Runtime) stream(ctx context.Context, pod corev1.Pod, command runtime.Command, written io.Writer) error {
	streams := remotecommand.StreamOptions{Stdout: written, Stderr: written}
	if len(command.Input) > 0 {
		streams.Stdin = bytes.NewReader(command.Input)
	}
	url := r.core.RESTClient().Post().Namespace(r.namespace).Resource("pods").Name(pod.Name).SubResource("exec").
		VersionedParams(&corev1.PodExecOptions{
			Container: ownContainer(pod), Command: command.Arguments,
			Stdin: streams.Stdin != nil, Stdout: true, Stderr: true,
		}, scheme.ParameterCodec).URL()

	webSocket, webSocketErr := remotecommand.NewWebSocketExecutor(r.config, http.MethodGet, url.String())
	spdy, spdyErr := remotecommand.NewSPDYExecutor(r.config, http.MethodPost, url)
	executor, err := remotecommand.NewFallbackExecutor(webSocket, spdy, func(err error) bool {
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	})
	if err := errors.Join(webSocketErr, spdyErr, err); err != nil {
		return err
	}
	// The executors do not watch ctx while they wait for the upgrade.
	ended := make(chan error, 1)
	go func() { ended <- executor.StreamWithContext(ctx, streams) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// execError goes by the text, since SPDY keeps nothing else of a refusal.
func execError(pod string, cause error) error {
	reason := commandQuery.ReplaceAllString(cause.Error(), "")
	err := fmt.Errorf("run a command in pod %s: %s", pod, text.OneLine(reason, maxExecReason))
	if strings.Contains(reason, "is forbidden") {
		return fault.Permanentf("%w; %s", err, grantTheRole)
	}
	return err
}
