package cli

import (
	"cmp"
	"context"
	"errors"
	"io"

	"seconder/internal/clone/client"
	"seconder/internal/clone/workspace"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/report"
)

// past answers for a candidate that is only history, or has lost its objects. Otherwise it returns missing, the error in showing it.
func (a *app) past(ctx context.Context, w *workspace.Workspace, args []string, missing error, show func(report.Past) error) error {
	if len(args) == 0 || errors.Is(missing, client.ErrUnreachable) {
		return missing
	}
	var past *report.Past
	var err error
	if c, _ := ops.Candidate.Call(ctx, w, ops.ID{ID: args[0]}); c == nil || c.Forgotten != nil {
		past, err = ops.Past.Call(ctx, w, ops.ID{ID: args[0]})
	} else if w.Local != nil {
		past, err = w.Reader().Gone(ctx, c)
	}
	if past == nil || err != nil {
		return cmp.Or(err, missing)
	}
	return show(*past)
}

func (a *app) printPast(past report.Past) error { return a.print(past, func() { a.out.Past(past) }) }

func (a *app) showPast(patch bool) func(report.Past) error {
	return func(past report.Past) error {
		if past.Versions, past.Runs = nil, nil; !patch {
			past.Patch = ""
		} else if !a.json && !a.out.Terminal() {
			a.sayIfForgotten(past.Candidate, past.Forgotten)
			if past.Imported {
				a.talk.Line("seconder: %s is imported history, and admits nothing here", past.Candidate)
			}
			_, err := io.WriteString(a.stdout, past.Patch)
			return err
		}
		return a.printPast(past)
	}
}
