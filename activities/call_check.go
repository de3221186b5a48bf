package activities

import (
	"context"
	"fmt"

	"github.com/loopwright/loopwright/drivers/controller"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/plan"
)

// checkUndo keeps a call from making what could never be removed. It looks at as much of the undo's addresses as is known yet.
func (s *step) checkUndo(ctx context.Context, node plan.Node, undo plan.Call) error {
	if lacking, err := s.lackingOutput(ctx, node, undo.Inputs["url"]); err != nil || lacking != "" {
		return err
	}
	path, pathRest, err := s.knownStart(ctx, node, undo.Inputs["path"])
	if err != nil {
		return err
	}
	poll, _ := undo.Inputs["poll"].(map[string]any)
	pollPath, pollRest, err := s.knownStart(ctx, node, poll["path"])
	if err != nil {
		return err
	}
	undo.Inputs = map[string]any{"url": undo.Inputs["url"], "path": path, "poll": map[string]any{"path": pollPath}}
	x, err := s.exchange(ctx, node, undo)
	if err == nil {
		r := x.request
		r.Path, r.Poll.Path = append(r.Path, pathRest...), append(r.Poll.Path, pollRest...)
		err = s.site.Controllers.CheckRequest(r)
	}
	if fault.IsPermanent(err) {
		return fmt.Errorf("it could not be undone: %w", err)
	}
	return err
}

// knownStart cuts a path where it first reads an output that has not come. rest stands for what was cut off, if anything.
func (s *step) knownStart(ctx context.Context, node plan.Node, path any) (start any, rest []string, err error) {
	parts, isList := path.([]any)
	if !isList {
		parts = []any{path}
	}
	for i, part := range parts {
		if lacking, err := s.lackingOutput(ctx, node, part); err != nil || lacking != "" {
			return parts[:i], []string{controller.Unknown}, err
		}
	}
	return path, nil, nil
}
