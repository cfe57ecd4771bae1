package cli

import (
	"context"

	"github.com/spf13/cobra"

	"seconder/internal/clone/land"
	"seconder/internal/clone/workspace"
)

func (a *app) landCommand() *cobra.Command {
	var request land.Request
	cmd := &cobra.Command{
		Use:   "land [BRANCH...]",
		Short: "Put branches on the target's tip, check and review the result, and push it",
		Long: "Composes the branches, or HEAD, on the target as the remote has it now. Runs the policy's checks\n" +
			"and any missing review side by side, and pushes exactly what was checked.\n" +
			"Your branches and files do not move.",
		Example: "  seconder land\n  seconder land fees refunds --dry-run",
		RunE: a.writes(func(ctx context.Context, w *workspace.Workspace, args []string) error {
			work := a.talk.Work()
			request.Branches, request.Progress = args, work
			result, err := land.Run(ctx, w, request)
			work.End()
			if err != nil {
				return err
			}
			if !result.Admitted {
				a.exit = exitHeld
			}
			return a.print(result, func() { a.out.Landing(result, w.Code(ctx)) })
		}),
	}
	cmd.Flags().BoolVar(&request.Revalidate, "revalidate", false, "reuse green checks of the same commands on the same tree")
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "do everything but the push")
	return cmd
}
