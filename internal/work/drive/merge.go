package drive

import (
	"context"
	"errors"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/sys/forge"
)

// refusalRest is how long the drive leaves a merge that the forge has refused.
const refusalRest = 5 * time.Minute

// merge merges an admitted pull request if nothing else stands in the way, and returns the decision to show.
func (t *turn) merge(ctx context.Context, d gate.Decision) (gate.Decision, error) {
	var m gate.Merge
	if t.state.Refused != "" && time.Since(t.state.RefusedAt) < refusalRest {
		m.Obstacle = t.state.Refused
	}
	weighed, err := t.weigh(ctx, d, m)
	if err != nil {
		return weighed, err
	}
	if weighed.State == gate.Held {
		return weighed, nil
	}
	d, err = t.recheck(ctx, d)
	if err != nil {
		return d, err
	}
	if !gate.Mergeable(t.policy, d) || t.stale {
		return d, nil
	}
	weighed, err = t.weigh(ctx, d, m)
	if err != nil {
		return weighed, err
	}
	if weighed.State == gate.Held {
		return weighed, nil
	}
	m.Obstacle, err = t.obstacle(ctx)
	if err != nil {
		return d, err
	}
	if m.Obstacle == "" {
		err := t.do("merge", func() error { return t.Forge.Merge(ctx, t.Number, t.pull.Head, t.policy.Drive.Merge) })
		refusal, refused := errors.AsType[*forge.Refusal](err)
		switch {
		case refused:
			m.Obstacle = refusal.Error()
		case errors.Is(err, forge.ErrMoved):
		// The next poll judges the new head.
		case err != nil:
			return d, err
		case !t.DryRun:
			t.State, t.state.Closed = "merged", true
			// Later pull requests of this poll are judged against the new tip, and by its policy.
			return d, t.fetch(ctx, t.pull)
		}
	}
	if m.Obstacle != "" {
		t.state.Refused, t.state.RefusedAt = m.Obstacle, now()
	}
	return t.weigh(ctx, d, m)
}

// weigh adds the forge's checks to a decision. A name that two checks share passes when both do.
func (t *turn) weigh(ctx context.Context, d gate.Decision, m gate.Merge) (gate.Decision, error) {
	if len(t.policy.Drive.Checks) > 0 {
		checks, err := t.Forge.Checks(ctx, t.pull.Head)
		if err != nil {
			return d, err
		}
		for _, check := range checks {
			switch check.Result {
			case forge.Passed:
				m.Passed = append(m.Passed, check.Name)
			case forge.Pending:
				m.Pending = append(m.Pending, check.Name)
			default:
				m.Failed = append(m.Failed, check.Name)
			}
		}
	}
	d = gate.DecideMerge(t.policy, d, m)
	t.report(d)
	return d, nil
}

// recheck reads everything again just before a merge, since the forge guards only the head. If anything
// but the drive's own label differs, it sets stale, and the next poll goes on.
func (t *turn) recheck(ctx context.Context, d gate.Decision) (gate.Decision, error) {
	if t.DryRun {
		return d, nil
	}
	was := t.pull
	pull, err := t.Forge.Pull(ctx, t.Number)
	if err != nil {
		return d, err
	}
	if err := t.fetch(ctx, was); err != nil {
		return d, err
	}
	t.pull, t.comments = pull, nil
	t.stale = !pull.Open || pull.Draft || pull.Head != was.Head || pull.Base != was.Base || t.labelled()
	if t.stale {
		labelled := t.labelled()
		t.pull = was
		if labelled {
			return d, t.setStatus(ctx, forge.Check{Result: forge.Pending, Description: "held: the label has just been applied"})
		}
		return d, nil
	}
	driven, err := t.takeUp(ctx)
	t.stale = !driven
	if err != nil {
		return d, err
	}
	if t.stale {
		return d, nil
	}
	// The label is off, so only its events can be behind, and they hold nothing.
	if err := t.obey(ctx); err != nil {
		return d, err
	}
	if d, err = t.Desk.Decide(ctx, t.change); err != nil {
		return d, err
	}
	d = gate.DecidePull(t.policy, d, t.facts())
	t.report(d)
	return d, t.setStatus(ctx, statusOf(t.policy, d))
}

// obstacle says why the forge's merge would land something other than what was admitted.
func (t *turn) obstacle(ctx context.Context) (string, error) {
	if t.pull.Stacked {
		return "it is in a stack, whose other pull requests would merge with it", nil
	}
	p := t.change
	current, err := t.Store.IsAncestor(ctx, p.Tip, p.Head)
	if err != nil {
		return "", err
	}
	if current {
		return "", nil
	}
	tree, clean, err := t.Store.Merge(ctx, p.Tip, p.Head)
	if err != nil {
		return "", err
	}
	if !clean {
		return "it conflicts with " + t.pull.Base + "; rebase it", nil
	}
	// The gate follows a chain of approvals through a squash, and each commit through a merge.
	parents := []string{p.Tip}
	if t.policy.Gate.Commit {
		parents = append(parents, p.Head)
	}
	p.Pull = nil
	if p.Head, err = t.Store.MakeCommit(tree, t.pull.Title, parents...); err != nil {
		return "", err
	}
	d, err := t.Desk.Decide(ctx, p)
	if err != nil {
		return "", err
	}
	if !gate.Mergeable(t.policy, d) {
		return "on " + t.pull.Base + " as it stands now, it is not the change that was admitted; rebase it", nil
	}
	return "", nil
}
