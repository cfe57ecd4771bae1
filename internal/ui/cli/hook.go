package cli

import (
	"context"

	"github.com/spf13/cobra"

	"seconder/internal/clone/workspace"
	"seconder/internal/desk"
	"seconder/internal/ui/githook"
	"seconder/internal/work/runner"
)

func (a *app) hookCommand() *cobra.Command {
	cmd := parent("hook", "Answer one of git's hooks, or an agent CLI's", &cobra.Command{
		Use: "pre-push REMOTE URL", Short: "Refuse a push of what is not admitted; reads git's input", Args: takes(0, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			url := first(args[min(1, len(args)):])
			admitted, err := githook.PrePush(cmd.Context(), a.dir, first(args), url, a.stdin, a.talk)
			if !admitted {
				a.exit = exitHeld
			}
			return err
		},
	}, &cobra.Command{
		Use: "pre-receive", Short: "On a git server, refuse a push of what is not admitted; reads git's input", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			admitted, err := githook.PreReceive(cmd.Context(), a.dir, a.stdin, a.talk)
			if !admitted {
				a.exit = exitHeld
			}
			return err
		},
	}, &cobra.Command{
		Use: "commit-msg FILE", Short: "With gate.commit, refuse a commit that is not admitted", Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			admitted, err := githook.CommitMsg(cmd.Context(), a.dir, args[0], a.talk)
			if !admitted {
				a.exit = exitHeld
			}
			return err
		},
	}, &cobra.Command{
		Use: "post-commit", Short: "Note who made the commit", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return githook.PostCommit(cmd.Context(), a.dir) },
	}, &cobra.Command{
		Use: "post-checkout OLD NEW KIND", Short: "Give a new worktree its hooks", Args: takes(1, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			return githook.PostCheckout(cmd.Context(), a.dir, args[0])
		},
	})
	cmd.AddCommand(a.agentHookCommands()...)
	cmd.Hidden = true
	return cmd
}

func (a *app) runnerCommand() *cobra.Command {
	return &cobra.Command{
		Use: runner.Command + " ASSIGNMENT", Hidden: true, Args: takes(1, 1),
		RunE: a.opens(desk.Write, func(ctx context.Context, w *workspace.Workspace, args []string) error {
			if err := w.Writable(); err != nil {
				return err
			}
			if w.Local == nil {
				return nil
			}
			err := w.Runner().Serve(ctx, args[0])
			if ctx.Err() != nil {
				// A runner that is told to end says nothing, so that whoever waits starts another.
				return nil
			}
			return err
		}),
	}
}
