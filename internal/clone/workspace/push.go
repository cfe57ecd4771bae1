package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
)

// Update is one ref of a push. An id is empty where the ref is new or is being deleted.
type Update struct {
	// Source is what the user pushes, as git spells it.
	Source   string
	Ref      string
	Old, New string
}

// GatedUpdate is an update that the gate must admit.
type GatedUpdate struct {
	// Ref is the name by which the update is judged.
	Ref      string
	Proposal record.Proposal
	Policy   policy.Policy
	Notes    []string
	// Crowded is set for one of so many tags that the push starts no review of any.
	Crowded bool
}

const allGated = "the policy says which branches are gated, so until it can be read, all are"

// agentWait ends a hook before the shortest time-out of an agent's shell does.
const agentWait = 100 * time.Second

// ProposePush returns nil for an update that moves no gated branch. With an error it may still give the policy,
// which says how the error is to be treated.
func (w *Workspace) ProposePush(ctx context.Context, remote string, u Update) (*GatedUpdate, error) {
	t, err := w.Target(ctx)
	if err != nil {
		return nil, err
	}
	if u.New == "" && u.Old == "" {
		return nil, nil
	}
	if !isBranch(u.Ref) && u.Old != "" {
		// Any ref on the remote can be a symbolic name for a branch.
		listing, _ := w.listRemote(ctx, remote)
		u.Ref = cmp.Or(listing.Referents[u.Ref], u.Ref)
	}
	if !isBranch(u.Ref) {
		return nil, nil
	}
	seen, err := w.Store.Has(ctx, u.Old)
	if err != nil {
		return nil, err
	}
	// For a push to the target, git has just asked the remote for its tip, and no local ref can contradict that.
	trunk := sighting{tip: u.Old}
	sightedByGit := seen && u.Old != "" && remote == t.Remote && u.Ref == t.Branch
	if !sightedByGit {
		trunk, err = w.sightTrunk(ctx, u)
		if err != nil {
			return nil, err
		}
	}
	rules, err := w.RulesAt(ctx, trunk.tip)
	if err != nil {
		return nil, err
	}
	gated := guarded{target: t, rules: rules}
	if u.Ref != t.Branch {
		gated = w.guardedOnRemote(ctx, rules)
		u.Ref = w.nameOnRemote(ctx, remote, u, gated)
	}
	l := &GatedUpdate{Ref: u.Ref, Policy: rules.Policy, Notes: gated.notes(u.Ref)}
	l.Proposal = record.Proposal{Target: u.Ref, PolicyCommit: trunk.tip, Head: u.New, Branch: w.sourceBranch(u.Source)}
	if trunk.gone {
		return l, errLost(t)
	}
	if !gated.gates(u.Ref) {
		return w.proposeOtherBranch(ctx, l, trunk)
	}
	if !gated.has(u.Ref) {
		l.Notes = append(l.Notes, allGated)
	}
	if !seen {
		// Git calls the hook before it turns down a push that is merely behind, and nobody needs a person for that.
		return l, errors.New("the branch has commits on the remote that this push lacks; fetch and rebase, as with git pull --rebase " +
			"(to drop them, fetch and force the push, which rewrites-target holds for a person)")
	}
	if err := w.compare(ctx, &l.Proposal, u); err != nil {
		return l, err
	}
	return l, w.verifyTip(ctx, l, trunk, u.Old)
}

// proposeOtherBranch deals with a branch that is not gated by its name. Where every push is gated, the branch is
// judged as a change to the target. Deleting it is always free.
func (w *Workspace) proposeOtherBranch(ctx context.Context, l *GatedUpdate, trunk sighting) (*GatedUpdate, error) {
	all, err := w.gatesAnyBranch(ctx, l)
	if err != nil {
		return nil, err
	}
	if !all || l.Proposal.Head == "" {
		return nil, nil
	}
	l.Proposal.Target, l.Proposal.Tip = w.target.Branch, trunk.tip
	return l, w.verifyTip(ctx, l, trunk, "")
}

func isBranch(ref string) bool { return strings.HasPrefix(ref, "refs/heads/") }

// sourceBranch returns the local branch that is pushed, or "" if the source is none.
func (w *Workspace) sourceBranch(source string) string {
	switch {
	case source == "HEAD" || source == "@":
		return w.Repo.Branch
	case isBranch(source):
		return source
	}
	return ""
}

// gatesAnyBranch reports whether every push is gated. The policy can say so. It is also so when a target that was never
// pushed has been renamed, as by the usual "git branch -M main" before a first push: the gate would else guard nothing.
func (w *Workspace) gatesAnyBranch(ctx context.Context, l *GatedUpdate) (bool, error) {
	if l.Policy.Gate.Push == policy.PushAll {
		return true, nil
	}
	if w.target.Published {
		return false, nil
	}
	local, err := w.ref(ctx, w.target.Branch)
	if err != nil {
		return false, err
	}
	if local != "" {
		return false, nil
	}
	l.Notes = append(l.Notes, fmt.Sprintf("the target, %s, exists nowhere, so every branch is gated; "+
		"a person can name another with seconder init --target BRANCH", record.ShortRef(w.target.Branch)))
	return true, nil
}

// compare sets the tip that a gated branch has on the remote, and whether the push would lose any of it.
func (w *Workspace) compare(ctx context.Context, p *record.Proposal, u Update) error {
	p.Tip = u.Old
	if u.Old == "" && u.Ref == w.target.Branch {
		p.Tip = p.PolicyCommit
	}
	if u.New == "" {
		p.Head, p.Branch = u.Old, ""
		p.Rewrite = &record.Rewrite{Replaces: u.Old, Deletes: true}
		return nil
	}
	forward, err := w.Store.IsAncestor(ctx, u.Old, u.New)
	if !forward {
		p.Rewrite = &record.Rewrite{Replaces: u.Old}
	}
	return err
}

// DecideOrReview decides for a hook. It starts a review that is missing, and waits for it up to a limit.
func (w *Workspace) DecideOrReview(
	ctx context.Context, p record.Proposal, wait time.Duration, watch func(desk.Progress),
) (gate.Decision, error) {
	d, err := w.Screen(ctx, p)
	if err != nil || d.State != gate.Held {
		// Review would see to the pruning. Where commits are gated, though, a push may never need a review.
		w.leavePruning(p)
		return d, err
	}
	if w.Caller.Kind == record.CallerAgent {
		wait = min(wait, agentWait)
	}
	// The refs of one push share the wait.
	return w.Review(ctx, p, max(0, wait-time.Since(w.opened)), watch)
}

// DecideUpdate decides on a gated update, with gate.wait for a review that is missing.
func (w *Workspace) DecideUpdate(ctx context.Context, l *GatedUpdate, watch func(desk.Progress)) (gate.Decision, error) {
	d, err := w.decideUpdate(ctx, l, watch)
	d.Notes = append(d.Notes, l.Notes...)
	return d, err
}

func (w *Workspace) decideUpdate(ctx context.Context, l *GatedUpdate, watch func(desk.Progress)) (d gate.Decision, err error) {
	// What a git server's hook submitted to the team's server would have no author, so the pusher could review it.
	if l.Crowded || (w.Server != nil && w.target.Receives()) {
		d, err = w.Screen(ctx, l.Proposal)
	} else {
		d, err = w.DecideOrReview(ctx, l.Proposal, l.Policy.Gate.Wait, watch)
	}
	if err != nil {
		return d, err
	}
	if d.State != gate.Paused {
		return d, nil
	}
	// A push that a pause lets through must go on the record.
	if err := w.Writable(); err != nil {
		return d, err
	}
	return ops.DecidePush.Call(ctx, w, l.Proposal)
}
