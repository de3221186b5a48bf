package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

type pool struct {
	Name        string   `json:"name"`
	Workers     []string `json:"workers"`
	Backlog     int      `json:"backlog"`
	BacklogAge  float64  `json:"backlog_age_seconds"`
	Concurrency int      `json:"concurrency"`
}

func poolsCommand() *cobra.Command {
	return group("pools", "pool", "Show the pools of workers", command{
		use: "list", short: "List the pools, with their workers and backlog", examples: []string{"pools list"},
		run: func(ctx context.Context, s *session, _ []string) error {
			return list(ctx, s, collection{path: route("pools"), member: "pools"}, "NAME,BACKLOG,OLDEST,CONCURRENCY,WORKERS", func(p pool) []string {
				oldest := when(p.Backlog > 0, fmt.Sprintf("%.0fs", p.BacklogAge))
				return []string{p.Name, strconv.Itoa(p.Backlog), oldest, strconv.Itoa(p.Concurrency), strings.Join(p.Workers, " ")}
			})
		},
	}.build())
}
