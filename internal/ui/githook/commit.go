package githook

import (
	"context"
	"errors"
	"fmt"
	"os"

	"seconder/internal/clone/policyfile"
	"seconder/internal/clone/workspace"
	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/sys/caller"
	"seconder/internal/sys/git"
	"seconder/internal/ui/cmdline"
	"seconder/internal/ui/view"
)

// CommitMsg reports whether git may go on with a commit, and gives an admitted one its trailer.
// It is a preview: the push judges the commit as it was really made.
func CommitMsg(ctx context.Context, dir, file string, page *view.Printer) (bool, error) {
	if caller.InsideReviewer() {
		return true, nil
	}
	w, rules, err := OpenForCommit(ctx, dir, page)
	if err != nil {
		return false, err
	}
	if w == nil {
		return true, nil
	}
	defer w.Close()
	admitted, err := previewCommit(ctx, w, rules, file, page)
	switch {
	case err == nil:
		return admitted, nil
	case rules.Mode == policy.Advise:
		page.Error(fmt.Errorf("no advice on this commit: %w", err))
		return true, nil
	}
	return false, fmt.Errorf("commit refused: %w", err)
}

// OpenForCommit returns no workspace where the commit gate is off. Where the policy in force cannot
// be read, the checkout's own copy says whether that stops commits.
func OpenForCommit(ctx context.Context, dir string, page *view.Printer) (*workspace.Workspace, policy.Policy, error) {
	w, rules, err := openIfGated(ctx, dir)
	if w != nil {
		return w, rules, nil
	}
	// Git runs a hook at the top of the work tree, which is also where dir is if it is given.
	if !policyfile.AsksForCommitGate(dir) {
		return nil, policy.Policy{}, nil
	}
	if err != nil {
		return nil, policy.Policy{}, fmt.Errorf("commit refused: %w", err)
	}
	page.Line("seconder: this commit is not reviewed now, since gate.commit takes effect once the policy is on the target")
	return nil, policy.Policy{}, nil
}

// openIfGated returns a workspace only if the policy in force has the commit gate on.
func openIfGated(ctx context.Context, dir string) (*workspace.Workspace, policy.Policy, error) {
	w, err := workspace.Open(ctx, dir, desk.Write)
	if err != nil {
		return nil, policy.Policy{}, err
	}
	rules, err := w.Rules(ctx)
	if err != nil {
		w.Close()
		return nil, policy.Policy{}, err
	}
	if !rules.Gate.Commit || rules.Mode == policy.Off {
		w.Close()
		return nil, policy.Policy{}, nil
	}
	return w, rules.Policy, nil
}

func previewCommit(ctx context.Context, w *workspace.Workspace, rules policy.Policy, file string, page *view.Printer) (bool, error) {
	written, err := os.ReadFile(file)
	if err != nil {
		return false, err
	}
	draft := cmdline.DraftOf(caller.CallingGit())
	// Git gives a hook this editor when it uses none.
	edited := draft.Edits || os.Getenv("GIT_EDITOR") != ":"
	cleanup := git.Cleanup{Mode: draft.Cleanup, Edited: edited, Verbose: draft.Verbose, Template: draft.Template}
	message, err := w.Repo.CleanMessage(ctx, record.DropTrailers(string(written)), cleanup)
	if err != nil {
		return false, err
	}
	d, err := JudgeCommit(ctx, w, rules, workspace.Ask{Amend: draft.Amend, Message: message}, page)
	if err != nil {
		return false, err
	}
	if !d.Admitted {
		if !edited {
			return false, nil
		}
		page.Line("Your message is kept. To use it again, add this to the command: -F %s", file)
		return false, os.WriteFile(file, []byte(message+"\n"), 0o666)
	}
	if trailer := d.Trailer(); trailer != "" {
		message = record.WithTrailer(message, trailer)
	}
	return true, os.WriteFile(file, []byte(message+"\n"), 0o666)
}

// JudgeCommit decides on the staged tree and a clean message, and runs a round if one is owed.
func JudgeCommit(ctx context.Context, w *workspace.Workspace, rules policy.Policy, ask workspace.Ask,
	page *view.Printer) (gate.Decision, error) {
	if ask.Message == "" {
		return gate.Decision{}, errors.New("it has no message of its own; write one, and commit again")
	}
	ask.Staged, ask.Exact = true, true
	p, err := w.Propose(ctx, ask)
	if err != nil {
		return gate.Decision{}, err
	}
	wait := page.Wait()
	d, err := w.DecideOrReview(ctx, p, rules.Gate.Wait, wait.Watch)
	wait.End()
	if err != nil {
		return d, err
	}
	if d.State == gate.Empty {
		return d, nil
	}
	for i, r := range d.Reasons {
		if r.Step.Verb == gate.DoReview {
			d.Reasons[i].Next = "run the same git command again"
		}
	}
	announce(ctx, w, "commit", d, page)
	return d, nil
}
