package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
)

// changeFlags holds the flags that say which change is meant.
type changeFlags struct {
	workspace.Ask
	messageFile string
}

func (n *changeFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&n.Target, "target", "", "the `BRANCH` that the change lands on, if not the recorded target")
	flags.BoolVar(&n.Dirty, "dirty", false, "include the working tree, as git add -A would stage it")
	n.bindStaged(cmd)
}

func (n *changeFlags) bindStaged(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&n.Staged, "staged", false, "take the staged change alone, with its message")
	flags.BoolVar(&n.Amend, "amend", false, "with --staged, take it together with the last commit, which it replaces")
	flags.StringVar(&n.messageFile, "message-file", "", "the `FILE` with the staged change's commit message, or - for stdin")
}

func (a *app) propose(ctx context.Context, w *workspace.Workspace, n changeFlags, args []string) (record.Proposal, error) {
	n.Range = first(args)
	if n.messageFile != "" {
		if !n.Staged {
			return record.Proposal{}, errors.New("--message-file gives the message of a staged change; add --staged")
		}
		var err error
		n.Message, err = a.readFile(n.messageFile)
		if err != nil {
			return record.Proposal{}, fmt.Errorf("read the commit message: %w", err)
		}
	}
	return w.Propose(ctx, n.Ask)
}

// judge prints a decision and exits by it.
func (a *app) judge(ctx context.Context, w *workspace.Workspace, d gate.Decision) error {
	a.exit = exitHeld
	if d.Admitted {
		a.exit = exitDone
	}
	return a.printDecision(ctx, w, d)
}

// nameUntracked says which files go to a reviewer although their author never added them, as a .env might.
func (a *app) nameUntracked(ctx context.Context, w *workspace.Workspace, p record.Proposal) error {
	paths, err := w.Untracked(ctx, p)
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		return nil
	}
	a.talk.Line("seconder: --dirty submits these untracked files too; to keep one back, list it in .gitignore:")
	for _, path := range paths {
		a.talk.Line("  %s", path)
	}
	return nil
}

func (a *app) reviewCommand() *cobra.Command {
	var n changeFlags
	var noWait bool
	cmd := &cobra.Command{
		Use:   "review [RANGE]",
		Short: "Ask for a review of your commits, and wait for the decision",
		Long: "Submits the commits that the target lacks, and waits for the verdict. If their first part is\n" +
			"approved already, only the rest is reviewed. RANGE is A..B, or a revision to use for HEAD.\n" +
			"The review goes on if this command is interrupted; run it again to keep waiting.",
		Example: `  seconder review --summary "Round fees half up" --evidence "go test ./... passes"`,
		Args:    takes(0, 1),
		RunE: a.opens(desk.Create, func(ctx context.Context, w *workspace.Workspace, args []string) error {
			p, err := a.propose(ctx, w, n, args)
			if err != nil {
				return err
			}
			if err := a.nameUntracked(ctx, w, p); err != nil {
				return err
			}
			limit := workspace.Forever
			if noWait {
				limit = 0
			}
			wait := a.talk.Wait()
			d, err := w.Review(ctx, p, limit, wait.Watch)
			wait.End()
			if err != nil {
				return err
			}
			return a.judge(ctx, w, d)
		}),
	}
	n.bind(cmd)
	flags := cmd.Flags()
	flags.StringVar(&n.Issue, "issue", "", "the `KEY` of the issue, which keeps its changes in one thread")
	flags.StringVar(&n.Summary, "summary", "", "`TEXT` on what the change does, for the reviewer to check")
	flags.StringVar(&n.Evidence, "evidence", "", "`TEXT` on how it was tested, for the reviewer to check")
	flags.BoolVar(&n.Whole, "whole", false, "review all of the change, although its first part is approved")
	flags.BoolVar(&noWait, "no-wait", false, "start the review and print the decision as it stands")
	return cmd
}

func (a *app) statusCommand() *cobra.Command {
	var n changeFlags
	cmd := &cobra.Command{
		Use:   "status [RANGE]",
		Short: "Say whether your commits are admitted, and if not, why",
		Long:  "Prints the decision that review would, and records nothing. With a ledger in this clone, it needs no network and no write access.",
		Args:  takes(0, 1),
		RunE: a.reads(func(ctx context.Context, w *workspace.Workspace, args []string) error {
			p, err := a.propose(ctx, w, n, args)
			if err != nil {
				return err
			}
			d, err := w.Status(ctx, p)
			if err != nil {
				return err
			}
			return a.judge(ctx, w, d)
		}),
	}
	n.bind(cmd)
	return cmd
}
