// Package githook answers git's hooks: pre-push, commit-msg, post-commit and post-checkout in a clone,
// and pre-receive on a git server.
package githook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"seconder/internal/clone/setup"
	"seconder/internal/clone/workspace"
	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/sys/caller"
	"seconder/internal/sys/git"
	"seconder/internal/ui/view"
)

// PrePush reports whether every gated ref of a push is admitted. The remote, its URL and the input are what git gives the hook.
func PrePush(ctx context.Context, dir, remote, url string, input io.Reader, page *view.Printer) (admitted bool, err error) {
	var given strings.Builder
	updates, err := parsePush(io.TeeReader(input, &given))
	if err != nil || len(updates) == 0 {
		return err == nil, err
	}
	w, err := workspace.Open(ctx, dir, desk.Write)
	if err != nil {
		return false, fmt.Errorf("push refused: %w", err)
	}
	defer w.Close()
	admitted, err = judgePush(ctx, w, remote, updates, true, page)
	if err != nil || !admitted {
		return false, err
	}
	if err := uploadLargeFiles(ctx, w.Repo, remote, url, given.String(), page); err != nil {
		return false, fmt.Errorf("push refused, since the remote would get pointers without their files: %w", err)
	}
	return true, nil
}

// JudgeRehearsedPush decides as PrePush does, on the input that a dry run gave the hook. It starts the
// reviews that are missing, and does not wait for them.
func JudgeRehearsedPush(ctx context.Context, w *workspace.Workspace, remote, input string, page *view.Printer) (bool, error) {
	updates, err := parsePush(strings.NewReader(input))
	if err != nil {
		return false, err
	}
	return judgePush(ctx, w, remote, updates, false, page)
}

// uploadLargeFiles does the work of Git LFS's own hook, which LFS does not install where it finds seconder's.
func uploadLargeFiles(ctx context.Context, repo *git.Repo, remote, url, input string, page *view.Printer) error {
	used, err := repo.UsesLFS(ctx)
	if err != nil || !used || remote == "" || setup.RunsLFS(ctx, repo) {
		return err
	}
	said, err := repo.UploadLFS(ctx, remote, cmp.Or(url, remote), input)
	if said != "" {
		page.Block("", said)
	}
	return err
}

// judgePush starts the reviews that are missing, and if patient waits for them.
func judgePush(ctx context.Context, w *workspace.Workspace, remote string, updates []workspace.Update, patient bool, page *view.Printer) (bool, error) {
	if clean, err := screenTags(ctx, w, updates, page); !clean {
		return false, err
	}
	j := judge{w: w, page: page, patient: patient}
	var branches []*workspace.GatedUpdate
	for _, u := range updates {
		l, err := w.ProposePush(ctx, remote, u)
		mode := policy.Enforce
		if l != nil {
			mode = l.Policy.Mode
		}
		if err == nil && l != nil {
			branches = append(branches, l)
			err = j.land(ctx, l)
		}
		if j.stops(err, mode) {
			return false, fmt.Errorf("push to %s refused: %w", record.ShortRef(u.Ref), err)
		}
	}
	tags, rules, err := w.ProposeTags(ctx, updates, branches)
	if j.stops(err, rules.Mode) {
		return false, fmt.Errorf("push refused: %w", err)
	}
	for _, l := range tags {
		if err := j.land(ctx, l); j.stops(err, rules.Mode) {
			return false, fmt.Errorf("push to %s refused: %w", l.Ref, err)
		}
		if j.refused && l.Crowded {
			break
		}
	}
	if j.refused && len(updates) > 1 {
		page.Line("seconder: nothing was pushed, since one refused ref stops them all")
	}
	return !j.refused, nil
}

// screenTags reports whether the tags of a push may be published, as far as their own messages go.
func screenTags(ctx context.Context, w *workspace.Workspace, updates []workspace.Update, page *view.Printer) (bool, error) {
	d, err := w.TagHold(ctx, updates)
	if err != nil {
		return false, fmt.Errorf("push refused: %w", err)
	}
	if !d.Holds(gate.SecretFound) {
		return true, nil
	}
	announce(ctx, w, "push of a tag", d, page)
	return d.Admitted, nil
}

// judge decides on the refs of one push.
type judge struct {
	w                *workspace.Workspace
	page             *view.Printer
	patient, refused bool
}

func (j *judge) land(ctx context.Context, l *workspace.GatedUpdate) error {
	if !j.patient {
		l.Policy.Gate.Wait = 0
	}
	admitted, err := land(ctx, j.w, l, j.page)
	if err == nil && !admitted {
		j.refused = true
	}
	return err
}

// stops reports whether an error refuses the push, which it does not under a policy that holds nothing.
func (j *judge) stops(err error, mode policy.Mode) bool {
	if err != nil && mode == policy.Advise {
		j.page.Error(fmt.Errorf("no advice on this push: %w", err))
	}
	return err != nil && mode != policy.Advise && mode != policy.Off
}

func land(ctx context.Context, w *workspace.Workspace, landing *workspace.GatedUpdate, page *view.Printer) (bool, error) {
	if caller.InsideReviewer() {
		return false, errors.New("a reviewer does not push")
	}
	wait := page.Wait()
	d, err := w.DecideUpdate(ctx, landing, wait.Watch)
	wait.End()
	if err != nil || d.State == gate.Off || d.State == gate.Empty {
		return d.Admitted, err
	}
	announce(ctx, w, "push to "+record.ShortRef(landing.Ref), d, page)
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
	if caller.InsideReviewer() {
		return nil
	}
	w, err := workspace.Open(ctx, dir, desk.Write)
	if err == nil {
		defer w.Close()
		_ = setup.NotePlace(ctx, w.Repo) // Where this fails, doctor names the worktrees that go without hooks.
		err = w.NoteCommit(ctx)
	}
	if err != nil {
		return fmt.Errorf("the commit was made, but its author was not noted: %w", err)
	}
	return nil
}

// PostCheckout gives a new worktree its hooks. Git names no previous commit for one.
func PostCheckout(ctx context.Context, dir, previous string) error {
	if present(previous) != "" {
		return nil
	}
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return err
	}
	if err := setup.NotePlace(ctx, repo); err != nil {
		return fmt.Errorf("pushes from the new worktree may not be gated: %w; run seconder init", err)
	}
	return nil
}
