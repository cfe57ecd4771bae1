package cli

import (
	"context"
	"errors"
	"io"

	"seconder/internal/clone/client"
	"seconder/internal/clone/workspace"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/report"
)

// past answers for a candidate that is only history, or has lost its objects.
// Otherwise it returns missing, the error in showing it.
func (a *app) past(ctx context.Context, w *workspace.Workspace, args []string, missing error, show func(report.Past) error) error {
	if len(args) == 0 || errors.Is(missing, client.ErrUnreachable) {
		return missing
	}
	past, err := findPast(ctx, w, args[0])
	if err != nil {
		return err
	}
	if past == nil {
		return missing
	}
	return show(*past)
}

// findPast returns what is left of a candidate on which no decision can be made, or nil if it is no such candidate.
func findPast(ctx context.Context, w *workspace.Workspace, id string) (*report.Past, error) {
	// A candidate that is not stored may have been imported, so an error here settles nothing.
	c, _ := ops.Candidate.Call(ctx, w, ops.ID{ID: id})
	if c == nil || c.Forgotten != nil {
		return ops.Past.Call(ctx, w, ops.ID{ID: id})
	}
	if w.Local == nil {
		return nil, nil
	}
	return w.Reader().Gone(ctx, c)
}

func (a *app) printPast(past report.Past) error { return a.print(past, func() { a.out.Past(past) }) }

func (a *app) showPast(patch bool) func(report.Past) error {
	return func(past report.Past) error {
		past.Versions, past.Runs = nil, nil
		if !patch {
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
