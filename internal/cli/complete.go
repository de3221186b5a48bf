package cli

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/wire"
)

const (
	completionTimeout = 5 * time.Second
	maxCompletions    = 10_000
)

// completer lists what an argument may be, given those before it. A nil one leaves it to the shell to offer files.
type completer func(ctx context.Context, s *session, args []string) []string

func (c completer) complete(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if c == nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	s, err := newSession(cmd)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	offers := slices.DeleteFunc(each(c(ctx, s, args), oneLine), func(offer string) bool { return !strings.HasPrefix(offer, typed) })
	slices.Sort(offers)
	if len(offers) > 0 && strings.HasSuffix(offers[0], "=") {
		return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
	return slices.Compact(offers), cobra.ShellCompDirectiveNoFileComp
}

func byPosition(completers []completer) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(completers) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return completers[len(args)].complete(cmd, args, typed)
	}
}

func completeFlag(cmd *cobra.Command, name string, c completer) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, c.complete))
}

func anything(context.Context, *session, []string) []string { return nil }

func oneOf(words ...string) completer {
	return func(context.Context, *session, []string) []string { return words }
}

// listed offers one member of each item in a list.
func listed(list, member string) completer {
	return func(ctx context.Context, s *session, _ []string) []string {
		c := collection{path: route(list), member: strings.ReplaceAll(list, "-", "_"), limit: maxCompletions}
		if list == "operations" {
			c.limit = recentOperations
		}
		items, _, _ := fetch[map[string]any](ctx, s, c)
		return each(items, func(item map[string]any) string { return bare(item[member]) })
	}
}

func deploymentIDs() completer { return listed("deployments", "id") }
func operationIDs() completer  { return listed("operations", "id") }
func typeNames() completer     { return listed("service-types", "name") }

func nodeNames(ctx context.Context, s *session, args []string) []string {
	d, _ := s.deployment(ctx, args[0])
	return each(d.Nodes, func(n wire.Node) string { return n.Name })
}

func outputNames(ctx context.Context, s *session, args []string) []string {
	outputs, _ := s.outputs(ctx, args[0])
	return each(valueRows(outputs), func(row []string) string { return row[0] })
}

func revisionNumbers(ctx context.Context, s *session, args []string) []string {
	revisions, _, _ := fetch[wire.Revision](ctx, s, revisionsOf(args[0]))
	return each(revisions, func(r wire.Revision) string { return strconv.Itoa(r.Number) })
}

func operationNodes(ctx context.Context, s *session, args []string) []string {
	if len(args) == 0 {
		return nil
	}
	o, _ := s.findOperation(ctx, args[0])
	detail, _ := s.operation(ctx, o.ID)
	return each(detail.Nodes, func(n wire.NodeProgress) string { return n.Node })
}

// inputNames offers those of --type, or else of the deployment that is named first.
func inputNames(suffix string) completer {
	return func(ctx context.Context, s *session, args []string) []string {
		reference := s.flag("type")
		if reference == "" && len(args) > 0 {
			d, _ := s.deployment(ctx, args[0])
			reference = d.ServiceTypeID
		}
		if reference == "" {
			return nil
		}
		t, _ := s.findType(ctx, reference)
		return each(t.Inputs, func(input wire.Input) string { return input.Name + suffix })
	}
}
