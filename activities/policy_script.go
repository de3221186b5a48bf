package activities

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/delivery"
)

const (
	replicasAtOnce = 4
	// maxArgumentBytes is what Linux allows in one argument, less its closing zero.
	maxArgumentBytes = 128<<10 - 1
	// maxQuotedOutput leaves room in a message for all of a script's last words.
	maxQuotedOutput = 400
)

func (a *Activities) runScripts(ctx context.Context, batch int64) (Tally, error) {
	calls, err := a.ledger.Calls(ctx, batch)
	if err != nil {
		return Tally{}, err
	}
	bodies := &bodyCache{ledger: a.ledger}
	return fanOut(ctx, calls, len(calls), func(ctx context.Context, call delivery.Call) (delivery.Report, error) {
		s := a.stepAt(call.DeploymentID, call.Incarnation, call.Instance)
		defer s.hangUp()
		report := delivery.Report{Call: call}
		report.Replicas, report.Err = s.tellReplicas(ctx, call, bodies)
		// What a script prints stays out of the history.
		if report.Err != nil || errors.Join(slices.Collect(maps.Values(report.Replicas))...) != nil {
			return report, fmt.Errorf("the script of %s failed", call.Name)
		}
		return report, nil
	}, func(reports []delivery.Report) error { return a.ledger.Called(ctx, batch, reports) })
}

// tellReplicas runs the script in each running replica that has something to learn.
func (s *step) tellReplicas(ctx context.Context, call delivery.Call, bodies *bodyCache) (map[string]error, error) {
	host, err := s.executor(ctx)
	if err != nil {
		return nil, err
	}
	replicas, err := ask(ctx, s, func(ctx context.Context) ([]string, error) { return host.Replicas(ctx, s.owner()) })
	if err != nil {
		return nil, err
	}
	failures := make([]error, len(replicas))
	var group errgroup.Group
	group.SetLimit(replicasAtOnce)
	for i, replica := range replicas {
		if call.Due(replica) {
			group.Go(func() error {
				command, err := scriptCommand(ctx, call, call.Told(replica), bodies)
				if err == nil {
					failures[i] = s.execute(ctx, host, replica, command)
				}
				return err
			})
		}
	}
	if err := errors.Join(group.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	results := map[string]error{}
	for i, replica := range replicas {
		if !errors.Is(failures[i], runtime.ErrReplicaGone) {
			results[replica] = failures[i]
		}
	}
	return results, nil
}

func (s *step) executor(ctx context.Context) (runtime.Executor, error) {
	made, err := s.store.ResourceOf(ctx, s.operation.Incarnation, s.instance, componentKind)
	if err != nil {
		return nil, err
	}
	host, err := s.runtimeAt(ctx, made)
	if err != nil {
		return nil, err
	}
	executor, able := host.(runtime.Executor)
	if !able {
		return nil, fmt.Errorf("%s cannot run scripts", host.Target())
	}
	// Reading the component brings to light the secrets that its script might print.
	_, _, err = s.component(ctx)
	return executor, err
}

func (s *step) execute(ctx context.Context, host runtime.Executor, replica string, command runtime.Command) error {
	ctx, cancel := context.WithTimeout(ctx, s.scriptTimeout)
	defer cancel()
	exit, err := host.Execute(ctx, s.owner(), replica, command)
	script := command.Arguments[0]
	switch {
	case errors.Is(err, runtime.ErrReplicaGone), err == nil && exit.Code == 0:
		return err
	case ctx.Err() != nil:
		return errors.New(s.line(fmt.Sprintf("%s did not end within the policy.script_timeout of %s", script, s.scriptTimeout)))
	case err != nil:
		return errors.New(s.line(err.Error()))
	}
	message := fmt.Sprintf("%s exited with %d", script, exit.Code)
	if output := []rune(strings.TrimSpace(s.secrets.Masked(exit.Output))); len(output) > 0 {
		message += ": " + string(output[max(len(output)-maxQuotedOutput, 0):])
	}
	return errors.New(s.line(message))
}

// policyNews is what a script is told. The lists hold bodies, in the order of their ids.
type policyNews struct {
	Policies []json.RawMessage `json:"policies"`
	Updated  []json.RawMessage `json:"updated_policies"`
	Removed  []json.RawMessage `json:"removed_policies"`
}

// scriptCommand puts the news in the last argument, or on standard input if no argument could hold it.
func scriptCommand(ctx context.Context, call delivery.Call, told delivery.Holding, bodies *bodyCache) (runtime.Command, error) {
	known := maps.Clone(told)
	maps.Copy(known, call.Held)
	byID, err := bodies.of(ctx, known)
	if err != nil {
		return runtime.Command{}, err
	}
	news := policyNews{Policies: []json.RawMessage{}, Updated: []json.RawMessage{}, Removed: []json.RawMessage{}}
	for _, id := range slices.Sorted(maps.Keys(known)) {
		digest, held := call.Held[id]
		if !held {
			news.Removed = append(news.Removed, byID[id])
			continue
		}
		news.Policies = append(news.Policies, byID[id])
		if digest != told[id] {
			news.Updated = append(news.Updated, byID[id])
		}
	}
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(news); err != nil {
		return runtime.Command{}, err
	}
	encoded := bytes.TrimSpace(buffer.Bytes())
	if len(encoded) > maxArgumentBytes {
		return runtime.Command{Arguments: []string{call.Script, "policies", `{"policies_on_stdin":true}`}, Input: encoded}, nil
	}
	return runtime.Command{Arguments: []string{call.Script, "policies", string(encoded)}}, nil
}
