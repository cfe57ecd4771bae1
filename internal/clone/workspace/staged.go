package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"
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
	message := dirtyMessage
	switch {
	case ask.Amend && p.Head == "":
		return errors.New("this branch has no commit to amend; leave out --amend")
	case ask.Amend:
		parents = head.Parents
		fallthrough
	case ask.Staged:
		p.Branch = w.Repo.WorkingBranch()
		if message, err = w.stagedMessage(ctx, ask); err != nil {
			return err
		}
		// A commit on a further gated branch is a change to that branch.
		if rules, err := w.Rules(ctx); err == nil && ask.Target == "" && rules.Gate.Commit && rules.GatesBranch(p.Branch, w.target.Remote) {
			p.Target = p.Branch
		}
	case head.Tree == tree && len(parents) == 1 && p.Head != "":
		p.Dirty = false
		return nil
	}
	p.Head, err = w.Store.MakeCommit(tree, message, parents...)
	return err
}

func (w *Workspace) stagedMessage(ctx context.Context, ask Ask) (string, error) {
	if ask.Exact {
		return ask.Message, nil
	}
	message, err := w.Repo.CleanMessage(ctx, record.DropTrailers(ask.Message), git.Cleanup{})
	if err == nil && message == "" {
		err = errors.New("a staged change needs its commit message; write it to a file, and name that with --message-file")
	}
	return message, err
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
	// A commit, an amend and a reset all end the attempts before them.
	moved := w.Repo.HeadMoved()
	if last == nil || !last.Proposal.Staged || last.Proposal.Committed || last.At.Before(moved) || (moved.IsZero() && last.Base != w.Repo.Head) {
		return nil, err
	}
	head, err := w.Store.Commit(ctx, w.Repo.Head)
	if err != nil || (last.Tree == head.Tree && last.Message == record.Reviewed(head.Message)) {
		return nil, err
	}
	return last, nil
}

// Unworded returns the staged change for a caller who has no message yet: with that of the last
// attempt, or the attempt itself if nothing is staged.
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
	if err != nil || tried == nil || amend {
		return p, err
	}
	if d, err := ops.Decide.Call(ctx, w, p); err != nil || len(d.Rounds) > 0 {
		return p, err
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
	want := patch.Squeeze(quote)
	for _, p := range w.atHand(ctx) {
		d, err := ops.Decide.Call(ctx, w, p)
		if err != nil {
			return "", err
		}
		found := slices.DeleteFunc(d.Findings, func(f record.FindingStatus) bool {
			return want == "" || f.State == record.Repaired || !strings.Contains(patch.Squeeze(f.Quote), want)
		})
		if exact := slices.DeleteFunc(slices.Clone(found), func(f record.FindingStatus) bool { return patch.Squeeze(f.Quote) != want }); len(exact) > 0 {
			found = exact
		}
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
