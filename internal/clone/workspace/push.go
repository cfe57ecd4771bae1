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
	"seconder/internal/desk/facts"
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

// ProposePush returns nil for an update that moves no gated branch. With an error it may still give the policy.
func (w *Workspace) ProposePush(ctx context.Context, remote string, u Update) (*GatedUpdate, error) {
	t, err := w.Target(ctx)
	if err != nil || (u.New == "" && u.Old == "") {
		return nil, err
	}
	if !strings.HasPrefix(u.Ref, "refs/heads/") && u.Old != "" {
		listing, _ := w.listRemote(ctx, remote)
		u.Ref = cmp.Or(listing.Referents[u.Ref], u.Ref)
	}
	if !strings.HasPrefix(u.Ref, "refs/heads/") {
		return nil, nil
	}
	seen, err := w.Store.Has(ctx, u.Old)
	if err != nil {
		return nil, err
	}
	// Git has just asked the remote, which no local ref can contradict.
	trunk := sighting{tip: u.Old}
	if !seen || u.Old == "" || remote != t.Remote || u.Ref != t.Branch {
		if trunk, err = w.sightTrunk(ctx, u); err != nil {
			return nil, err
		}
	}
	rules, err := facts.RulesAt(ctx, w.Store, trunk.tip)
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
	p := &l.Proposal
	switch {
	case trunk.gone:
		return l, errLost(t)
	case gated.has(u.Ref):
	case gated.gates(u.Ref):
		l.Notes = append(l.Notes, allGated)
	default:
		if all, err := w.gatesAnyBranch(ctx, l); err != nil || !all || u.New == "" {
			return nil, err
		}
		p.Target, p.Tip = t.Branch, p.PolicyCommit
		return l, w.verifyTip(ctx, l, trunk, "")
	}
	if !seen {
		// Git calls the hook before it turns down a push that is merely behind, and nobody needs a person for that.
		return l, errors.New("the branch has commits on the remote that this push lacks; fetch and rebase, as with git pull --rebase " +
			"(to drop them, fetch and force the push, which rewrites-target holds for a person)")
	}
	if err := w.compare(ctx, p, u); err != nil {
		return l, err
	}
	return l, w.verifyTip(ctx, l, trunk, u.Old)
}

func (w *Workspace) sourceBranch(source string) string {
	if source == "HEAD" || source == "@" {
		return w.Repo.Branch
	} else if strings.HasPrefix(source, "refs/heads/") {
		return source
	}
	return ""
}

// gatesAnyBranch also holds when a target that was never pushed has been renamed, as by the usual
// "git branch -M main" before a first push. The gate would otherwise guard nothing.
func (w *Workspace) gatesAnyBranch(ctx context.Context, l *GatedUpdate) (bool, error) {
	if l.Policy.Gate.Push == policy.PushAll || w.target.Published {
		return l.Policy.Gate.Push == policy.PushAll, nil
	}
	local, err := w.ref(ctx, w.target.Branch)
	if local == "" {
		l.Notes = append(l.Notes, fmt.Sprintf("the target, %s, exists nowhere, so every branch is gated; a person can name another with seconder init --target BRANCH", record.ShortRef(w.target.Branch)))
	}
	return local == "", err
}

// compare sets the tip that a gated branch has on the remote, and whether the push would lose any of it.
func (w *Workspace) compare(ctx context.Context, p *record.Proposal, u Update) error {
	if p.Tip = u.Old; u.Old == "" && u.Ref == w.target.Branch {
		p.Tip = p.PolicyCommit
	}
	if u.New == "" {
		p.Head, p.Branch, p.Rewrite = u.Old, "", &record.Rewrite{Replaces: u.Old, Deletes: true}
		return nil
	}
	forward, err := w.Store.IsAncestor(ctx, u.Old, u.New)
	if !forward {
		p.Rewrite = &record.Rewrite{Replaces: u.Old}
	}
	return err
}

// DecideOrReview decides for a hook. It starts a review that is missing, and waits for it up to a limit.
func (w *Workspace) DecideOrReview(ctx context.Context, p record.Proposal, wait time.Duration, watch func(desk.Progress)) (gate.Decision, error) {
	d, err := w.Screen(ctx, p)
	if err != nil || d.State != gate.Held {
		w.leavePruning(p) // Where commits are gated, all reviews can be a commit's.
		return d, err
	}
	if w.Caller.Kind == record.CallerAgent {
		wait = min(wait, agentWait)
	}
	// The refs of one push share the wait.
	return w.Review(ctx, p, max(0, wait-time.Since(w.opened)), watch)
}

// DecideUpdate decides on a gated update, with gate.wait for a review that is missing.
func (w *Workspace) DecideUpdate(ctx context.Context, l *GatedUpdate, watch func(desk.Progress)) (d gate.Decision, err error) {
	// What a git server's hook submitted to the team's server would have no author, so the pusher could review it.
	if l.Crowded || (w.Server != nil && w.target.Receives()) {
		d, err = w.Screen(ctx, l.Proposal)
	} else {
		d, err = w.DecideOrReview(ctx, l.Proposal, l.Policy.Gate.Wait, watch)
	}
	if err == nil && d.State == gate.Paused {
		if err = w.Writable(); err == nil {
			d, err = ops.DecidePush.Call(ctx, w, l.Proposal)
		}
	}
	d.Notes = append(d.Notes, l.Notes...)
	return d, err
}
