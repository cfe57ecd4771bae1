package workspace

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"seconder/internal/desk"
	"seconder/internal/gate"
	"seconder/internal/policy"
	"seconder/internal/record"
)

// Update is one ref of a push. An id is empty where the ref is new or is being deleted.
type Update struct {
	// Source is what the user pushes, as git spells it.
	Source   string
	Ref      string
	Old, New string
}

// Landing is an update that the gate must admit.
type Landing struct {
	Proposal record.Proposal
	Policy   policy.Policy
	Notes    []string
}

// agentWait ends a hook before the shortest time-out of an agent's shell does.
const agentWait = 100 * time.Second

// ProposePush returns nil for an update that is not gated. With an error it may still give the policy.
func (w *Workspace) ProposePush(ctx context.Context, remote string, u Update) (*Landing, error) {
	t, err := w.Target(ctx)
	if err != nil || !strings.HasPrefix(u.Ref, "refs/heads/") || (u.New == "" && u.Old == "") {
		return nil, err
	}
	l := &Landing{Proposal: record.Proposal{Target: u.Ref, Head: cmp.Or(u.New, u.Old), Branch: w.sourceBranch(u.Source)}}
	p := &l.Proposal
	seen := false
	if u.Old != "" {
		if seen, err = w.Store.Has(ctx, u.Old); err != nil {
			return nil, err
		}
	}
	// Git has just asked the remote, which no local ref can contradict.
	proven := seen && remote == t.Remote && u.Ref == t.Branch
	if p.Trunk = u.Old; !proven {
		if p.Trunk, err = w.trunk(ctx, p.Head); err != nil {
			return nil, err
		}
	}
	rules, err := w.Desk.Rules(ctx, p.Trunk)
	if err != nil {
		return nil, err
	}
	l.Policy = rules.Policy
	guarded := u.Ref == t.Branch || rules.GatesBranch(u.Ref)
	if !guarded {
		if gated, err := w.gatesAnyBranch(ctx, l); err != nil || !gated || u.New == "" {
			return nil, err
		}
		p.Target, p.Tip = t.Branch, p.Trunk
	} else if err := w.compare(ctx, p, u, seen); err != nil {
		return l, err
	}
	if proven || (u.Old != "" && !seen && guarded) {
		return l, nil
	}
	return l, w.confirmTrunk(ctx, l, guarded)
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
func (w *Workspace) gatesAnyBranch(ctx context.Context, l *Landing) (bool, error) {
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
func (w *Workspace) compare(ctx context.Context, p *record.Proposal, u Update, seen bool) (err error) {
	forward := u.Old == ""
	if seen {
		p.Tip = u.Old
		forward, err = w.Store.IsAncestor(ctx, u.Old, p.Head)
	} else if u.Old != "" || u.Ref == w.target.Branch {
		p.Tip = p.Trunk
	}
	if u.New == "" {
		p.Head, p.Branch = p.Tip, ""
	}
	if !forward || u.New == "" {
		p.Rewrite = &record.Rewrite{Replaces: u.Old, Deletes: u.New == ""}
	}
	return err
}

// confirmTrunk asks the recorded remote where the target stands, since what is on it needs no review
// and a tracking ref can be stale or set by hand.
func (w *Workspace) confirmTrunk(ctx context.Context, l *Landing, guarded bool) error {
	t, p := w.target, &l.Proposal
	if !t.Published {
		return nil
	}
	asking, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()
	listing, err := w.Repo.ListRemote(asking, t.Remote, t.Branch)
	if err != nil {
		if p.Tip != p.Trunk && p.Tip != "" {
			if held, _ := w.Store.IsAncestor(ctx, p.Trunk, p.Tip); held {
				return nil
			}
		}
		return fmt.Errorf("cannot ask %s where %s stands, which decides what needs review: %w", t.Remote, record.ShortRef(t.Branch), err)
	}
	tip := cmp.Or(listing.Tips[t.Branch], p.Trunk)
	if present, err := w.Store.Has(ctx, tip); err != nil {
		return err
	} else if !present {
		if err := w.Repo.Fetch(ctx, t.Remote, t.Branch); err != nil {
			return err
		}
	}
	if !guarded || (p.Tip == p.Trunk && p.Target == t.Branch) {
		p.Tip = tip
	}
	p.Trunk = tip
	rules, err := w.Desk.Rules(ctx, tip)
	l.Policy = rules.Policy
	return err
}

// Land decides on a gated update. It starts a review that is missing, and waits for gate.wait.
func (w *Workspace) Land(ctx context.Context, l *Landing, watch func(desk.Progress)) (gate.Decision, error) {
	d, err := w.Status(ctx, l.Proposal)
	if err == nil && d.State == gate.Held {
		wait := l.Policy.Gate.Wait
		if w.Caller.Kind == record.SeatAgent {
			wait = min(wait, agentWait)
		}
		d, err = w.Review(ctx, l.Proposal, wait, watch)
	}
	if err == nil && d.State == gate.Paused {
		if err = w.Writable(); err == nil {
			d, err = w.Desk.Pass(ctx, w.Caller, l.Proposal)
		}
	}
	d.Notes = append(d.Notes, l.Notes...)
	return d, err
}

// NoteCommit records the caller as an author of HEAD, unless git only replayed that commit.
func (w *Workspace) NoteCommit(ctx context.Context) error {
	if err := w.Writable(); err != nil {
		return err
	}
	action, err := w.Repo.LastAction(ctx)
	if err != nil {
		return err
	}
	if verb, _, _ := strings.Cut(action, ": "); verb == "cherry-pick" || strings.HasSuffix(verb, "(pick)") {
		return nil
	}
	return w.Desk.NoteCommit(ctx, w.Caller, w.Repo.Head)
}
