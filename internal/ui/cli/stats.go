package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"seconder/internal/clone/workspace"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/stats"
)

func (a *app) statsCommand() *cobra.Command {
	var from string
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "Say what the gate caught, and what it cost in waiting, people and tokens",
		Long:  "Counts from the ledger, and from the target as it was last fetched. Days are in UTC. It records nothing.",
		Args:  takes(0, 0),
		RunE: a.reads(func(ctx context.Context, w *workspace.Workspace, _ []string) error {
			since, err := stats.Since(from, time.Now())
			if err != nil {
				return err
			}
			figures, err := ops.Stats.Call(ctx, w, ops.Since{Since: since})
			if err != nil {
				return err
			}
			return a.print(figures, func() { a.out.Stats(figures) })
		}),
	}
	cmd.Flags().StringVar(&from, "since", stats.DefaultSince, "count from `WHEN`: a number of days, a date as YYYY-MM-DD, or all")
	return cmd
}
