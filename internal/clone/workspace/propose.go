package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/core/record"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/report"
	"seconder/internal/sys/git"
)

// Ask is how a caller names a change. The zero value is HEAD, for the recorded target.
type Ask struct {
	// Range is A..B, or a revision that stands in for HEAD.
	Range  string
	Target string
	Whole  bool
	Dirty  bool
	Staged bool
	// Message is the commit message of a staged change. Exact is set when it is as git will record it.
	Message string
	Exact   bool
	// Amend makes a staged change replace HEAD, and Staging adds to what the index holds.
	Amend   bool
	Staging git.Staging

	Issue, Summary, Evidence string
}

// Propose names the change to the desk. It asks no remote.
func (w *Workspace) Propose(ctx context.Context, ask Ask) (record.Proposal, error) {
	t, err := w.Target(ctx)
	if err != nil {
		return record.Proposal{}, err
	}
	p := record.Proposal{
		Target: t.Branch, Head: w.Repo.Head, Branch: w.Repo.Branch,
		Whole: ask.Whole, Dirty: ask.Dirty, Staged: ask.Staged,
		Issue: strings.TrimSpace(ask.Issue), Summary: ask.Summary, Evidence: ask.Evidence,
	}
	if ask.Target != "" {
		if p.Target, err = w.branchRef(ctx, t.Remote, ask.Target); err != nil {
			return p, err
		}
	}
	switch {
	case ask.Dirty && ask.Staged, ask.Range != "" && (ask.Dirty || ask.Staged):
		err = errors.New("a range, --dirty and --staged each name another change; give one of them")
	case ask.Amend && !ask.Staged:
		err = errors.New("--amend says that a staged change replaces the last commit; add --staged")
	case ask.Range != "":
		err = w.readRange(ctx, ask.Range, &p)
	case ask.Dirty || ask.Staged:
		err = w.snapshot(ctx, ask, &p)
	case p.Head == "":
		err = errors.New("this branch has no commit yet; commit your work, or use seconder review --dirty")
	}
	if err != nil {
		return p, err
	}
	if err := w.setTips(ctx, &p); err != nil {
		return p, err
	}
	if w.backwards(ctx, p) {
		return p, fmt.Errorf("%s holds no commit; give the older end first, as in main..HEAD", ask.Range)
	}
	if p.Tip != "" || p.Target == t.Branch {
		return p, nil
	}
	// A branch that the policy names may be proposed to before it exists.
	rules, err := w.RulesAt(ctx, p.PolicyCommit)
	if err != nil {
		return p, err
	}
	if rules.GatesBranch(p.Target, t.Remote) {
		return p, nil
	}
	return p, fmt.Errorf("there is no branch %s here or on %s; check the name, or run git fetch", record.ShortRef(p.Target), t.Remote)
}

// backwards reports a range that leaves out unlanded work by starting after its end, and so would pass for empty.
func (w *Workspace) backwards(ctx context.Context, p record.Proposal) bool {
	if p.Start == "" || p.Start == p.Head {
		return false
	}
	if reversed, _ := w.Store.IsAncestor(ctx, p.Head, p.Start); !reversed {
		return false
	}
	landed, _ := w.Store.IsAncestor(ctx, p.Start, p.Tip)
	return !landed
}

func (w *Workspace) readRange(ctx context.Context, text string, p *record.Proposal) (err error) {
	head := text
	if start, end, ranged := strings.Cut(text, ".."); ranged {
		head = cmp.Or(strings.TrimPrefix(end, "."), "HEAD")
		if p.Start, err = w.Repo.Resolve(ctx, cmp.Or(start, "HEAD")); err != nil {
			return err
		}
	}
	p.Branch = w.Repo.BranchOf(ctx, head)
	p.Head, err = w.Repo.Resolve(ctx, head)
	return err
}

// Current returns a candidate's proposal with the tips as they stand now.
func (w *Workspace) Current(ctx context.Context, c *record.Candidate) (record.Proposal, error) {
	return report.Reaim(c, func(p *record.Proposal) error { return w.setTips(ctx, p) })
}

// Named returns the proposal of the candidate with an id or, without an id, the proposal of HEAD.
// With rewrite, it is the push of that change which would rewrite the target.
func (w *Workspace) Named(ctx context.Context, id string, rewrite bool) (record.Proposal, error) {
	if id != "" {
		c, err := ops.Candidate.Call(ctx, w, ops.ID{ID: id})
		if err != nil {
			return record.Proposal{}, err
		}
		p, err := w.Current(ctx, c)
		if err != nil {
			return p, err
		}
		if !rewrite || p.Rewrite != nil {
			return p, nil
		}
		return w.forced(ctx, p)
	}
	p, err := w.Propose(ctx, Ask{})
	if err != nil {
		return p, err
	}
	if !rewrite {
		return p, nil
	}
	refused, err := ops.Latest.Call(ctx, w, report.Search{Head: p.Head, Rewrite: true})
	if err != nil {
		return p, err
	}
	if refused != nil {
		was, err := w.Current(ctx, refused)
		if err != nil {
			return was, err
		}
		if was.Rewrite != nil {
			return was, nil
		}
	}
	return w.forced(ctx, p)
}

// forced returns the proposal as a forced push of it would be.
func (w *Workspace) forced(ctx context.Context, p record.Proposal) (record.Proposal, error) {
	forward, err := w.Store.IsAncestor(ctx, p.Tip, p.Head)
	if !forward {
		p.Rewrite = &record.Rewrite{Replaces: p.Tip}
	}
	return p, err
}

// Subject returns the stored candidate that HEAD stands for: the one that covers it or, once all
// has landed, the last from this branch. It is nil for a change that was never submitted.
func (w *Workspace) Subject(ctx context.Context) (*record.Candidate, error) {
	p, err := w.Propose(ctx, Ask{})
	if err != nil {
		return nil, err
	}
	d, err := ops.Decide.Call(ctx, w, p)
	if err != nil {
		return nil, err
	}
	switch {
	case d.Candidate != "":
		return ops.Candidate.Call(ctx, w, ops.ID{ID: d.Candidate})
	case len(d.Change.Files) > 0:
		return nil, nil
	}
	return ops.Latest.Call(ctx, w, report.Search{Head: p.Head, Branch: p.Branch})
}

// ChangeWith returns HEAD's change if the finding bears on it, and else the one that it was raised on.
func (w *Workspace) ChangeWith(ctx context.Context, finding string) (record.Proposal, error) {
	raised, err := ops.Raised.Call(ctx, w, ops.ID{ID: finding})
	if err != nil {
		return record.Proposal{}, err
	}
	for _, p := range w.atHand(ctx) {
		d, err := ops.Decide.Call(ctx, w, p)
		if err != nil {
			continue
		}
		if slices.ContainsFunc(d.Findings, func(f record.FindingStatus) bool { return f.ID == finding }) {
			return p, nil
		}
	}
	return w.Named(ctx, raised.Candidate, false)
}
