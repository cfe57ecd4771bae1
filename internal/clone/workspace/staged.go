package workspace

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/report"
	"seconder/internal/sys/git"
)

// dirtyMessage stands in for the message that uncommitted work lacks.
const dirtyMessage = "(uncommitted changes)"

// snapshot makes a commit of the index or the working tree, in the gate's own scratch space.
func (w *Workspace) snapshot(ctx context.Context, ask Ask, p *record.Proposal) error {
	ask.Staging.All = ask.Dirty
	tree, err := w.Repo.StagedTree(ctx, w.Store, ask.Staging)
	if err != nil {
		return err
	}
	parents, err := w.Repo.NextParents()
	if err != nil {
		return err
	}
	head, err := w.Store.Commit(ctx, p.Head)
	if err != nil {
		return err
	}
	if ask.Amend {
		if p.Head == "" {
			return errors.New("this branch has no commit to amend; leave out --amend")
		}
		parents = head.Parents
	}
	message := dirtyMessage
	switch {
	case ask.Amend || ask.Staged:
		p.Branch = w.Repo.WorkingBranch()
		message, err = w.stagedMessage(ctx, ask)
		if err != nil {
			return err
		}
		if ask.Target == "" && w.gatesCommitsOn(ctx, p.Branch) {
			p.Target = p.Branch
		}
	case head.Tree == tree && len(parents) == 1 && p.Head != "":
		// Nothing is uncommitted, so HEAD is the change.
		p.Dirty = false
		return nil
	}
	p.Head, err = w.Store.MakeCommit(tree, message, parents...)
	return err
}

// gatesCommitsOn reports whether a commit on a branch is a change to that branch, and not to the target.
// An error in reading the policy is left to the next step, which reads it too.
func (w *Workspace) gatesCommitsOn(ctx context.Context, branch string) bool {
	rules, err := w.Rules(ctx)
	if err != nil {
		return false
	}
	return rules.Gate.Commit && rules.GatesBranch(branch, w.target.Remote)
}

func (w *Workspace) stagedMessage(ctx context.Context, ask Ask) (string, error) {
	if ask.Exact {
		return ask.Message, nil
	}
	message, err := w.Repo.CleanMessage(ctx, record.DropTrailers(ask.Message), git.Cleanup{})
	if err != nil {
		return message, err
	}
	if message == "" {
		return "", errors.New("a staged change needs its commit message; write it to a file, and name that with --message-file")
	}
	return message, nil
}

// PreparedMessage returns the message that git commit --no-edit would use.
func (w *Workspace) PreparedMessage(ctx context.Context, amend bool) (string, error) {
	if !amend {
		return w.Repo.MergeMessage()
	}
	head, err := w.Store.Commit(ctx, w.Repo.Head)
	return head.Message, err
}

// Attempt returns the last commit that was tried from where HEAD stands and has not been made, or nil.
// The index need not hold it, as after a refused git commit -a.
func (w *Workspace) Attempt(ctx context.Context) (*record.Candidate, error) {
	last, err := ops.Latest.Call(ctx, w, report.Search{Branch: w.Repo.WorkingBranch()})
	if err != nil {
		return nil, err
	}
	if last == nil || !last.Proposal.Staged || last.Proposal.Committed {
		return nil, nil
	}
	// A commit, an amend and a reset all end the attempts before them. With no reflog, only the base can tell.
	moved := w.Repo.HeadMoved()
	if last.At.Before(moved) || (moved.IsZero() && last.Base != w.Repo.Head) {
		return nil, nil
	}
	head, err := w.Store.Commit(ctx, w.Repo.Head)
	if err != nil {
		return nil, err
	}
	made := last.Tree == head.Tree && last.Message == record.Reviewed(head.Message)
	if made {
		return nil, nil
	}
	return last, nil
}

// Unworded returns the staged change for a caller who has no message yet. It takes the message of the
// last attempt. If the staged change has had no review, it returns the attempt itself.
func (w *Workspace) Unworded(ctx context.Context, amend bool) (record.Proposal, error) {
	tried, err := w.Attempt(ctx)
	if err != nil {
		return record.Proposal{}, err
	}
	ask := Ask{Staged: true, Amend: amend, Exact: true}
	if tried != nil {
		ask.Message = tried.Message
	}
	p, err := w.Propose(ctx, ask)
	if err != nil {
		return p, err
	}
	if tried == nil || amend {
		return p, nil
	}
	d, err := ops.Decide.Call(ctx, w, p)
	if err != nil {
		return p, err
	}
	if len(d.Rounds) > 0 {
		return p, nil
	}
	return w.Current(ctx, tried)
}

// atHand returns the changes that the caller may have in mind, the likeliest first.
func (w *Workspace) atHand(ctx context.Context) (changes []record.Proposal) {
	if tried, _ := w.Attempt(ctx); tried != nil {
		if p, err := w.Current(ctx, tried); err == nil {
			changes = append(changes, p)
		}
	}
	if p, err := w.Propose(ctx, Ask{}); err == nil {
		changes = append(changes, p)
	}
	return changes
}

// Quoted returns the id of the one finding at hand whose quote is the text, or else holds it.
func (w *Workspace) Quoted(ctx context.Context, quote string) (string, error) {
	for _, p := range w.atHand(ctx) {
		d, err := ops.Decide.Call(ctx, w, p)
		if err != nil {
			return "", err
		}
		found := quoting(d.Findings, quote)
		if len(found) == 0 {
			continue
		}
		// One objection can have come up in several rounds.
		newest := found[len(found)-1]
		for _, f := range found {
			if f.File != newest.File || patch.Squeeze(f.Quote) != patch.Squeeze(newest.Quote) {
				return "", fmt.Errorf("both %s and %s quote %q; name one by its id, from seconder show", f.ID, newest.ID, quote)
			}
		}
		return newest.ID, nil
	}
	return "", fmt.Errorf("no round made a finding that quotes %q and still applies; list them with seconder show", quote)
}

// quoting returns the unrepaired findings whose quote is the text or, if there are none, holds it. White space is ignored.
func quoting(findings []record.FindingStatus, text string) []record.FindingStatus {
	want := patch.Squeeze(text)
	var exact, holding []record.FindingStatus
	for _, f := range findings {
		quote := patch.Squeeze(f.Quote)
		switch {
		case want == "" || f.State == record.Repaired:
		case quote == want:
			exact = append(exact, f)
		case strings.Contains(quote, want):
			holding = append(holding, f)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return holding
}
