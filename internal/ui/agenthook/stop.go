package agenthook

import (
	"context"
	"slices"
	"time"

	"seconder/internal/clone/setup"
	"seconder/internal/clone/workspace"
	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
	"seconder/internal/sys/caller"
	"seconder/internal/sys/git"
)

// stopWait is how long an agent that has finished is kept for a verdict. The hook's time-out is longer.
const stopWait = 100 * time.Second

// stopped is what the stop hook has done for a session.
type stopped struct {
	// Waited is the commit whose review it last waited for.
	Waited string `json:"waited"`
	// Told lists the findings and rules that the agent has been handed.
	Told []string `json:"told"`
}

// Stop submits the agent's own finished work, and returns the findings that it has yet to be handed, or "".
// It never keeps an agent twice running, nor for a reviewer that is down or a person who is needed.
func Stop(ctx context.Context, e Event) (findings string, err error) {
	repo, _ := git.Open(ctx, e.Dir)
	if repo == nil || repo.Root == "" || repo.Head == "" || !setup.Gated(repo.CommonDir) || caller.InsideReviewer() {
		return "", nil
	}
	w, err := workspace.Open(ctx, repo.Root, desk.Write)
	if err != nil {
		return "", err
	}
	defer w.Close()
	if err := e.identify(w); err != nil {
		return "", err
	}
	p, err := w.Propose(ctx, workspace.Ask{})
	if err != nil {
		return "", err
	}
	d, err := w.Status(ctx, p)
	if err != nil {
		return "", err
	}
	if d.State != gate.Held {
		return "", nil
	}
	// A reviewer or a bystander that submitted the change would become one of its authors.
	// A change with a secret is not submitted, and a server is never sent it.
	if !d.Holds(gate.SecretFound) || w.Local != nil {
		own, err := ops.Made.Call(ctx, w, p)
		if err != nil {
			return "", err
		}
		if !own {
			return "", nil
		}
	}
	return e.handOver(ctx, w, p, d)
}

// handOver has the agent's held change reviewed if a round is owed, and words the findings that are new to it.
func (e Event) handOver(ctx context.Context, w *workspace.Workspace, p record.Proposal, d gate.Decision) (string, error) {
	var done stopped
	notes := e.memo(w.Repo, "stop")
	notes.read(&done)
	if d.Owed && !d.Holds(gate.ReviewFailed) && done.Waited != p.Head {
		unfinished, err := w.Repo.HasEdits(ctx)
		if err != nil {
			return "", err
		}
		if unfinished {
			return "", nil
		}
		done.Waited = p.Head
		if err := notes.write(done); err != nil {
			return "", err
		}
		d, err = e.submit(ctx, w, p)
		if err != nil {
			return "", err
		}
	}
	news := slices.DeleteFunc(forAuthor(d), func(item string) bool { return slices.Contains(done.Told, item) })
	if e.Continued || len(news) == 0 {
		return "", nil
	}
	// Unless it is written down first, the agent could be handed the same again.
	done.Told = append(done.Told, news...)
	if err := notes.write(done); err != nil {
		return "", err
	}
	return "seconder: your commits were reviewed, and need more work. You are told this once.\n" + describe(ctx, w, d), nil
}

func (e Event) submit(ctx context.Context, w *workspace.Workspace, p record.Proposal) (gate.Decision, error) {
	rules, err := w.Rules(ctx)
	if err != nil {
		return gate.Decision{}, err
	}
	wait := min(rules.Gate.Wait, stopWait)
	if e.Continued {
		wait = 0
	}
	return w.Review(ctx, p, wait, func(desk.Progress) {})
}

// forAuthor names what a decision asks of the author alone.
func forAuthor(d gate.Decision) (items []string) {
	if d.State != gate.Held || d.Needs != gate.NeedsAuthor || d.Owed {
		return nil
	}
	if d.Holds(gate.PolicyInvalid) {
		items = append(items, string(gate.PolicyInvalid))
	}
	if d.Holds(gate.SecretFound) {
		items = append(items, string(gate.SecretFound)+" "+d.Change.Head)
	}
	for _, f := range d.Findings {
		if f.Severity == record.Blocking && f.State == record.Open {
			items = append(items, f.ID)
		}
	}
	return items
}
