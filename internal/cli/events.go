package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/wire"
)

func watchCommand() *cobra.Command {
	return onOperation(command{
		use: "watch", short: "Follow an operation to its end", long: "It exits with 0 only if the operation succeeds.",
		examples: []string{"watch tca", "watch " + sampleOperation},
	}, func(ctx context.Context, s *session, o wire.Operation) error {
		return s.follow(ctx, outcome{Operation: o}, succeeded)
	})
}

func eventsCommand() *cobra.Command {
	cmd := withPages(onOperation(command{
		use: "events", short: "List every step of an operation, or stream them",
		examples: []string{"events tca", "events " + sampleOperation + " --node tca --follow"},
	}, showEvents), 0)
	filter(cmd, "node", "show only those of one `node`", operationNodes)
	cmd.Flags().BoolP("follow", "f", false, "go on until the operation is over; JSON output then has an event on each line")
	cmd.MarkFlagsMutuallyExclusive("follow", "limit")
	cmd.MarkFlagsMutuallyExclusive("follow", "after")
	return cmd
}

func showEvents(ctx context.Context, s *session, o wire.Operation) error {
	if s.isSet("follow") {
		_, err := s.api.Follow(ctx, o.ID, eventStream{s})
		return err
	}
	events := collection{path: route("operations", o.ID, "events"), member: "events", query: s.filters("node")}
	return list(ctx, s, events, "TIME,NODE,TYPE,MESSAGE", func(e wire.Event) []string {
		return []string{moment(e.Time), e.Node, e.Type + when(e.Undo, " (undo)"), e.Message}
	})
}

// eventStream prints events as a command's result.
type eventStream struct{ *session }

func (s eventStream) Progress(wire.Progress) {}
func (s eventStream) Lost(error)             { s.log.printf("%s\n", reconnecting) }

func (s eventStream) Event(e wire.Event) {
	switch node := s.flag("node"); {
	case node != "" && node != e.Node:
	case s.json:
		s.out.printf("%s\n", literal(e))
	default:
		s.out.printf("%s\n", eventLine(e))
	}
}
