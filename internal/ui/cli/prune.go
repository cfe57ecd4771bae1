package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"seconder/internal/clone/workspace"
	"seconder/internal/desk"
)

func (a *app) pruneCommand() *cobra.Command {
	return &cobra.Command{
		Use: workspace.PruneCommand, Short: "Free the disk space that no decision needs", Hidden: true, Args: takes(0, 0),
		RunE: a.opens(desk.Write, func(ctx context.Context, w *workspace.Workspace, _ []string) error {
			return w.Prune(ctx, time.Now())
		}),
	}
}
