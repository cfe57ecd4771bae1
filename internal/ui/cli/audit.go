package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"seconder/internal/clone/workspace"
)

func (a *app) auditCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "audit [RANGE]",
		Short: "Say of each landing on the target whether it went through the gate",
		Long: "Fetches the target and walks its history from the baseline, or over A..B. It records nothing.\n" +
			"It exits 3 when something skipped the gate.",
		Args: takes(0, 1),
		RunE: a.reads(func(ctx context.Context, w *workspace.Workspace, args []string) error {
			result, err := w.Audit(ctx, first(args))
			if err != nil {
				return err
			}
			err = a.print(result, func() { a.out.Audit(result.Report) })
			if result.Error != "" {
				a.talk.Error(errors.New(result.Error))
				a.exit = exitRefused
			}
			if result.Skipped > 0 {
				a.exit = exitHeld
			}
			return err
		}),
	}
}
