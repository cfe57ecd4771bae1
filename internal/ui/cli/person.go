package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
	"seconder/internal/sys/caller"
	"seconder/internal/ui/view"
)

// actCommand finishes a command that acts on one change.
func (a *app) actCommand(cmd *cobra.Command, act *desk.Act) *cobra.Command {
	cmd.Args = takes(0, 1)
	cmd.Flags().StringVar(&act.Reason, "reason", "", "why, as `TEXT` for the record")
	cmd.PreRunE = func(*cobra.Command, []string) error { return act.Check(caller.Current()) }
	cmd.RunE = a.writes(func(ctx context.Context, w *workspace.Workspace, args []string) error {
		id := first(args)
		if id == "" {
			id = refusedCommit(ctx, w, *act)
		}
		if err := aimAct(ctx, w, act, id); err != nil {
			return err
		}
		preview, err := ops.PreviewAct.Call(ctx, w, *act)
		if err != nil {
			return err
		}
		question := questionFor(preview.Kind)
		// A lead has no terminal. Its waiver is announced instead.
		if w.Caller.IsPerson() {
			if err := confirm(ctx, question, func(p *view.Printer) { p.Preview(preview, *act) }); err != nil {
				return err
			}
		}
		act.Seen = preview.Seen
		d, err := ops.Act.Call(ctx, w, *act)
		if err != nil {
			return err
		}
		if preview.Kind == record.FalseHit {
			return a.clearedHits(ctx, w, act.Proposal, d)
		}
		return a.recorded(ctx, w, act.Proposal, d, "the "+string(preview.Kind))
	})
	return cmd
}

// refusedCommit returns the id of the commit that was just refused, since that is what waits for a person.
// It returns "" if there is none, or if the act is meant for the branch, as a hold and a rewrite are.
func refusedCommit(ctx context.Context, w *workspace.Workspace, act desk.Act) string {
	tried, _ := w.Attempt(ctx)
	if tried == nil || act.Rewrite {
		return ""
	}
	if act.Kind == record.Hold && tried.Base != tried.Proposal.Tip {
		return ""
	}
	return tried.ID
}

// questionFor returns what a person is asked before an act is recorded.
func questionFor(kind record.ExceptionKind) string {
	switch kind {
	case record.Clearance:
		return "Clear it, and restart its count of rounds?"
	case record.Restart:
		return "No reviewer has read this version, so only its count of rounds restarts. Do that?"
	case record.FalseHit:
		return "Is none of these a secret? They will be stored, sent to a reviewer, and published."
	case record.Waiver:
		return "Waive review, on the record?"
	case record.Hold:
		return "Hold this work, and its later versions, until a person releases it?"
	case record.Release:
		return "Release the hold?"
	default:
		return ""
	}
}

// recorded prints the decision that follows an act. The exit code is 0 although the change may still be held.
func (a *app) recorded(ctx context.Context, w *workspace.Workspace, p record.Proposal, d gate.Decision, what string) error {
	d, err := w.AddHints(ctx, p, d)
	if err != nil {
		return err
	}
	a.talk.Line("seconder: recorded %s", what)
	return a.printDecision(ctx, w, d)
}

func (a *app) clearCommand() *cobra.Command {
	return a.actCommand(&cobra.Command{
		Use:   "clear [CANDIDATE]",
		Short: "Accept the risk of a change that a reviewer has read",
		Long: "Lifts risk-high, risk-unknown, bandage, unsure, person-path and unseen-files for one change,\n" +
			"and restarts its count of rounds. It never lifts a rejection.\n" +
			"While secret-found holds, it says only that the hits are no secrets, and takes the id that the hold gives.",
	}, &desk.Act{Kind: record.Clearance})
}

func (a *app) waiveCommand() *cobra.Command {
	act := &desk.Act{Kind: record.Waiver}
	cmd := a.actCommand(&cobra.Command{
		Use:   "waive [CANDIDATE] --reason TEXT",
		Short: "Admit one change without an approval, on the record",
		Long: "Lifts everything but a person's hold and secret-found, for exactly this change. It shows as waived, " +
			"never as approved.\n" +
			"A lead agent can waive others' changes, but nothing that calls for a person's judgement.",
	}, act)
	cmd.Flags().BoolVar(&act.Rewrite, "rewrite", false, "also allow the push that rewinds or deletes the branch")
	return cmd
}

func (a *app) holdCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "hold [CANDIDATE] --reason TEXT", Short: "Stop a piece of work until a person releases it"}
	return a.actCommand(cmd, &desk.Act{Kind: record.Hold})
}

func (a *app) releaseCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "release [CANDIDATE]", Short: "Take a person's hold off a piece of work"}
	return a.actCommand(cmd, &desk.Act{Kind: record.Release})
}

// pauseResult is what pause and resume print.
type pauseResult struct {
	Paused bool      `json:"paused"`
	Until  time.Time `json:"until,omitzero"`
	Reason string    `json:"reason,omitempty"`
}

func (a *app) pauseCommand() *cobra.Command {
	var reason string
	var length time.Duration
	cmd := &cobra.Command{
		Use:   "pause DURATION --reason TEXT",
		Short: "Let changes through for a while, on the record (a person, 24h at most)",
		Long: "Admits what a person's waiver would, until the time is up or seconder resume.\nA person's hold, " +
			"a secret and a rewrite of the target stay held.",
		Example: `  seconder pause 2h --reason "the reviewer's API is down"`,
		Args:    takes(1, 1),
		PreRunE: func(_ *cobra.Command, args []string) error {
			var err error
			length, err = time.ParseDuration(strings.ToLower(args[0]))
			if err != nil {
				return fmt.Errorf("%q is not a length of time; give one such as 30m or 2h, up to 24h", args[0])
			}
			return desk.CheckPause(caller.Current(), length, reason)
		},
		RunE: a.writes(func(ctx context.Context, w *workspace.Workspace, _ []string) error {
			err := confirm(ctx, "Pause the gate?", func(p *view.Printer) {
				p.Line("Until %s, changes in %s can land with no review, and despite a rejection.",
					view.Clock(time.Now().Add(length)), cmp.Or(w.Repo.Root, w.Repo.GitDir))
				p.Line("  reason: %s", reason)
			})
			if err != nil {
				return err
			}
			pause, err := ops.Pause.Call(ctx, w, ops.NewPause{Milliseconds: length.Milliseconds(), Reason: reason})
			if err != nil {
				return err
			}
			return a.print(pauseResult{Paused: true, Until: pause.Until, Reason: pause.Reason}, func() {
				a.out.Line("%s until %s; end it sooner with seconder resume",
					a.out.Paint(view.Warning, "paused"), view.Clock(pause.Until))
			})
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "why, as `TEXT` for the record")
	return cmd
}

func (a *app) resumeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "resume",
		Short:   "End a pause",
		Args:    takes(0, 0),
		PreRunE: func(*cobra.Command, []string) error { return desk.RequirePerson(caller.Current(), "end a pause") },
		RunE: a.writes(func(ctx context.Context, w *workspace.Workspace, _ []string) error {
			pause, err := ops.Paused.Call(ctx, w, ops.None{})
			if err != nil {
				return err
			}
			if pause == nil {
				return desk.ErrNotPaused
			}
			err = confirm(ctx, "End it now?", func(p *view.Printer) {
				p.Line("%s paused the gate until %s: %s", pause.By, view.Clock(pause.Until), pause.Reason)
			})
			if err != nil {
				return err
			}
			if _, err := ops.Resume.Call(ctx, w, ops.None{}); err != nil {
				return err
			}
			return a.print(pauseResult{}, func() { a.out.Line("resumed: changes need an approval again") })
		}),
	}
}
