package cli

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/report"
)

// subject returns the named candidate, or else the candidate of HEAD, which is nil if HEAD was never submitted.
func subject(ctx context.Context, w *workspace.Workspace, args []string) (*record.Candidate, error) {
	if len(args) > 0 {
		return ops.Candidate.Call(ctx, w, ops.ID{ID: args[0]})
	}
	tried, err := w.Attempt(ctx)
	if err != nil {
		return nil, err
	}
	if tried != nil {
		return tried, nil
	}
	return w.Subject(ctx)
}

// showStaged lists the rounds of the commit in the making. Only with its message can there be a verdict.
func (a *app) showStaged(ctx context.Context, w *workspace.Workspace, n changeFlags) error {
	var err error
	var p record.Proposal
	if n.messageFile == "" {
		p, err = w.Unworded(ctx, n.Amend)
	} else {
		p, err = a.propose(ctx, w, n, nil)
	}
	if err != nil {
		return err
	}
	shown, err := ops.ShowChange.Call(ctx, w, p)
	if err != nil {
		return err
	}
	shown.Patch = ""
	if n.messageFile == "" {
		rounds := report.RoundsOf(shown.Decision)
		return a.print(rounds, func() { a.out.Rounds(rounds, w.Code(ctx)) })
	}
	shown.Decision, err = w.AddHints(ctx, p, shown.Decision)
	if err != nil {
		return err
	}
	if !shown.Admitted {
		a.exit = exitHeld
	}
	return a.print(shown, func() { a.out.Shown(shown, w.Code(ctx)) })
}

// show returns the change that is meant, with the hints that fit this checkout. A named candidate comes with its patch.
func show(ctx context.Context, w *workspace.Workspace, args []string) (report.Shown, error) {
	c, err := subject(ctx, w, args)
	if err != nil {
		return report.Shown{}, err
	}
	if c == nil {
		return showUnsubmitted(ctx, w)
	}
	p, err := w.Current(ctx, c)
	if err != nil {
		return report.Shown{}, err
	}
	shown, err := ops.Show.Call(ctx, w, ops.ID{ID: c.ID})
	if err != nil {
		return report.Shown{}, err
	}
	if len(args) > 0 {
		patch, err := ops.Patch.Call(ctx, w, ops.ID{ID: c.ID})
		if err != nil {
			return report.Shown{}, err
		}
		shown.Patch = string(patch)
	}
	shown.Decision, err = w.AddHints(ctx, p, shown.Decision)
	return shown, err
}

func showUnsubmitted(ctx context.Context, w *workspace.Workspace) (report.Shown, error) {
	p, err := w.Propose(ctx, workspace.Ask{})
	if err != nil {
		return report.Shown{}, err
	}
	shown, err := ops.ShowChange.Call(ctx, w, p)
	if err != nil {
		return report.Shown{}, err
	}
	shown.Decision, err = w.AddHints(ctx, p, shown.Decision)
	return shown, err
}

func (a *app) showCommand() *cobra.Command {
	var patch, brief bool
	var n changeFlags
	cmd := &cobra.Command{
		Use:   "show [CANDIDATE]",
		Short: "Show a change with all of its reviews and findings",
		Long: "With --staged it lists the rounds of the commit in the making. With --message-file too, it gives\n" +
			"the verdict on that commit, and exits 3 if it is held.",
		Args: takes(0, 1),
		RunE: a.reads(func(ctx context.Context, w *workspace.Workspace, args []string) error {
			staged := n.Staged || n.Amend || n.messageFile != ""
			switch {
			case staged && (!n.Staged || len(args) > 0 || patch || brief):
				return errors.New("--message-file and --amend go with --staged, and that with no candidate, " +
					"--patch or --brief; see seconder show --help")
			case staged:
				return a.showStaged(ctx, w, n)
			case brief:
				return a.brief(ctx, w, args)
			}
			shown, err := show(ctx, w, args)
			if err != nil {
				return a.past(ctx, w, args, err, a.showPast(patch))
			}
			if !patch {
				shown.Patch = ""
			} else if !a.json && !a.out.Terminal() {
				a.sayIfForgotten(shown.Candidate, shown.Forgotten)
				_, err := io.WriteString(a.stdout, shown.Patch)
				return err
			}
			return a.print(shown, func() { a.out.Shown(shown, w.Code(ctx)) })
		}),
	}
	n.bindStaged(cmd)
	cmd.Flags().BoolVar(&patch, "patch", false, "print the stored patch too; piped, print only that, byte for byte")
	cmd.Flags().BoolVar(&brief, "brief", false, "print what a reviewer is told: what to check, the risk rubric and the patch")
	return cmd
}

func (a *app) brief(ctx context.Context, w *workspace.Workspace, args []string) error {
	if len(args) == 0 {
		return errors.New("--brief needs a candidate; take one from seconder inbox")
	}
	text, err := ops.Brief.Call(ctx, w, ops.ID{ID: args[0]})
	if err != nil {
		return err
	}
	return a.print(struct {
		Brief string `json:"brief"`
	}{text}, func() { a.out.Block("", text) })
}

func (a *app) evidenceCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "evidence [CANDIDATE]",
		Short: "Print the whole record of a change: patch, prompts, replies and decision",
		Args:  takes(0, 1),
		RunE: a.reads(func(ctx context.Context, w *workspace.Workspace, args []string) error {
			c, err := subject(ctx, w, args)
			if err != nil {
				return a.past(ctx, w, args, err, a.printPast)
			}
			if c == nil {
				return errors.New("this change was never submitted, so it has no record; run seconder review, " +
					"or name a candidate from seconder log")
			}
			evidence, err := ops.Evidence.Call(ctx, w, ops.ID{ID: c.ID})
			if err != nil {
				return a.past(ctx, w, []string{c.ID}, err, a.printPast)
			}
			evidence.Change.Checkout = w.Repo.Root
			return a.print(evidence, func() { a.out.Evidence(evidence) })
		}),
	}
}

func (a *app) logCommand() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use:   "log",
		Short: "List submissions, reviews and exceptions, newest first",
		Args:  takes(0, 0),
		RunE: a.reads(func(ctx context.Context, w *workspace.Workspace, _ []string) error {
			if limit < 0 {
				return errors.New("--limit takes a number of events, or 0 for all; see seconder log --help")
			}
			events, err := ops.Log.Call(ctx, w, ops.Count{Count: limit})
			if err != nil {
				return err
			}
			return a.print(struct {
				Events []report.Event `json:"events"`
			}{events}, func() { a.out.Log(events) })
		}),
	}
	cmd.Flags().IntVarP(&limit, "limit", "n", 50, "list at most `N` events, or all with 0")
	return cmd
}

func (a *app) inboxCommand() *cobra.Command {
	var wait bool
	cmd := &cobra.Command{
		Use:   "inbox",
		Short: "List the changes that wait for you",
		Long: "A person sees every held change that waits for a person or for its author. An agent sees its own.\n" +
			"A seat also gets the reviews that it owes, and stays live while it waits.",
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			var limit time.Duration
			if wait {
				limit = workspace.Forever
			}
			open := func(access desk.Access) (*workspace.Workspace, error) {
				return workspace.Open(cmd.Context(), a.dir, access)
			}
			items, err := workspace.Inbox(cmd.Context(), open, limit)
			if err != nil {
				return err
			}
			return a.print(struct {
				Items []report.Item `json:"items"`
			}{items}, func() { a.out.Inbox(items) })
		},
	}
	cmd.Flags().BoolVar(&wait, "wait", false, "wait until there is something for you to do")
	return cmd
}
