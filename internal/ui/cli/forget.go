package cli

import (
	"context"

	"github.com/spf13/cobra"

	"seconder/internal/clone/land"
	"seconder/internal/clone/workspace"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/report"
	"seconder/internal/sys/caller"
	"seconder/internal/ui/view"
)

func (a *app) forgetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "forget CANDIDATE",
		Short: "Erase a change's stored code, prompts and replies, and keep its decisions",
		Long: "Use it when a secret was submitted. It cannot be undone. An approval still admits exactly that change,\n" +
			"and its objections still stand. It names the other candidates that have the same lines.\n" +
			"If it is interrupted, run it again.",
		Args:    takes(1, 1),
		PreRunE: func(*cobra.Command, []string) error { return desk.MayForget(caller.Current()) },
		RunE: a.writes(func(ctx context.Context, w *workspace.Workspace, args []string) error {
			c, err := storedOrImported(ctx, w, args[0])
			if err != nil {
				return err
			}
			err = confirm(ctx, "Erase its code, prompts and replies for good, and keep its decisions?", func(p *view.Printer) {
				p.Line("%s %s", c.ID, view.Clip(report.Subject(c), 200))
			})
			if err != nil {
				return err
			}
			forgot, err := w.Forget(ctx, c.ID, w.Repo.CommonDir, land.Pool(w.Repo))
			if err != nil {
				return err
			}
			return a.print(forgot, func() { a.out.Forgot(forgot) })
		}),
	}
}

// storedOrImported returns a candidate, or the id and the message of one that is only history.
func storedOrImported(ctx context.Context, w *workspace.Workspace, id string) (*record.Candidate, error) {
	c, unknown := ops.Candidate.Call(ctx, w, ops.ID{ID: id})
	if unknown == nil {
		return c, nil
	}
	past, _ := ops.Past.Call(ctx, w, ops.ID{ID: id})
	if past == nil {
		return nil, unknown
	}
	return &record.Candidate{Meta: record.Meta{ID: past.Candidate}, Message: past.Message}, nil
}

// sayIfForgotten explains an empty patch.
func (a *app) sayIfForgotten(candidate string, f *record.Forgotten) {
	if f != nil {
		a.talk.Line("seconder: %s was forgotten, and its patch is erased", candidate)
	}
}
