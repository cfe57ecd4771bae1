// Package hook answers git's hooks, and those of agent CLIs.
package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"seconder/internal/desk"
	"seconder/internal/gate"
	"seconder/internal/git"
	"seconder/internal/policy"
	"seconder/internal/record"
	"seconder/internal/seat"
	"seconder/internal/view"
	"seconder/internal/workspace"
)

// PrePush reports whether every gated ref of a push is admitted. Input is what git gives the hook.
func PrePush(ctx context.Context, dir, remote string, input io.Reader, page *view.Page) (admitted bool, err error) {
	updates, err := parsePush(input)
	if err != nil || len(updates) == 0 {
		return err == nil, err
	}
	w, err := workspace.Open(ctx, dir, desk.Write)
	if err != nil {
		return false, fmt.Errorf("push refused: %w", err)
	}
	defer w.Close()
	return judgePush(ctx, w, remote, updates, true, page)
}

// judgePush starts the reviews that are missing, and if patient waits for them.
func judgePush(ctx context.Context, w *workspace.Workspace, remote string, updates []workspace.Update, patient bool, page *view.Page) (admitted bool, err error) {
	admitted = true
	for _, u := range updates {
		landing, err := w.ProposePush(ctx, remote, u)
		ok := landing == nil
		if err == nil && landing != nil {
			if !patient {
				landing.Policy.Gate.Wait = 0
			}
			ok, err = land(ctx, w, u, landing, page)
		}
		switch {
		case err == nil:
			admitted = admitted && ok
		case landing == nil || (landing.Policy.Mode != policy.Advise && landing.Policy.Mode != policy.Off):
			return false, fmt.Errorf("push to %s refused: %w", record.ShortRef(u.Ref), err)
		case landing.Policy.Mode == policy.Advise:
			page.Error(fmt.Errorf("no advice on this push: %w", err))
		}
	}
	if !admitted && len(updates) > 1 {
		page.Line("seconder: nothing was pushed, since one refused ref stops them all")
	}
	return admitted, nil
}

func land(ctx context.Context, w *workspace.Workspace, u workspace.Update, landing *workspace.Landing, page *view.Page) (bool, error) {
	if seat.InsideReviewer() {
		return false, errors.New("a reviewer does not push")
	}
	wait := page.Wait()
	d, err := w.Land(ctx, landing, wait.Watch)
	wait.End()
	if err != nil || d.State == gate.Off || d.State == gate.Empty {
		return d.Admitted, err
	}
	announce(ctx, w, "push to "+record.ShortRef(u.Ref), d, page)
	return d.Admitted, nil
}

// parsePush reads from the right, since the source is whatever the user typed and can hold spaces.
func parsePush(input io.Reader) ([]workspace.Update, error) {
	text, err := io.ReadAll(input)
	if err != nil {
		return nil, err
	}
	var updates []workspace.Update
	for line := range strings.Lines(string(text)) {
		// A ref's name can hold any white space that is not ASCII.
		words := strings.Split(strings.TrimRight(line, "\r\n"), " ")
		n := len(words)
		if strings.TrimSpace(line) == "" {
			continue
		} else if n < 4 || !git.IsID(words[n-1]) || !git.IsID(words[n-3]) {
			return nil, fmt.Errorf("push refused: %q is not a line that git gives a pre-push hook; run seconder doctor", line)
		}
		updates = append(updates, workspace.Update{Source: strings.Join(words[:n-3], " "), New: present(words[n-3]), Ref: words[n-2], Old: present(words[n-1])})
	}
	return updates, nil
}

// present is empty for the zeros by which git names no object.
func present(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// PostCommit notes who made the commit.
func PostCommit(ctx context.Context, dir string) error {
	if seat.InsideReviewer() {
		return nil
	}
	w, err := workspace.Open(ctx, dir, desk.Write)
	if err == nil {
		defer w.Close()
		err = w.NoteCommit(ctx)
	}
	if err != nil {
		return fmt.Errorf("the commit was made, but its author was not noted: %w", err)
	}
	return nil
}
