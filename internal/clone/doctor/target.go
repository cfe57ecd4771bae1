package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/core/shell"
	"seconder/internal/desk/facts"
)

// target goes by what the clone knows, and asks no remote. It returns the policy in force, or nil.
func (e *exam) target(ctx context.Context, w *workspace.Workspace) *facts.Rules {
	t, err := w.Target(ctx)
	if err != nil {
		e.fault("target", err.Error())
		return nil
	}
	if !t.Receives() {
		if err := locate(ctx, w, t); err != nil {
			e.fault("target", err.Error())
			return nil
		}
	}
	rules, err := w.Rules(ctx)
	if err != nil {
		e.fault("target", err.Error())
		return nil
	}
	e.rules = rules.Policy
	branch := record.ShortRef(t.Branch)
	usual := w.Repo.RemoteHead(ctx, t.Remote)
	known, err := w.Repo.Refs(ctx, t.Branch, t.Tracking(t.Branch))
	if t.Receives() {
		// HEAD often names a master that nobody has pushed.
		usual = ""
		if w.Repo.Head != "" {
			usual = w.Repo.Branch
		}
	}
	switch {
	case err != nil:
		e.fault("target", err.Error())
	case t.Receives() && len(known) == 0:
		e.note("target", "%s does not exist, so every branch is gated", branch)
	case len(known) == 0 && w.Repo.Head != "":
		e.problem("target", "a person runs: seconder init --target BRANCH",
			"%s exists nowhere, as after a rename, so every branch is gated", branch)
	case usual != "" && usual != t.Branch && !rules.GatesBranch(usual, t.Remote) && rules.Gate.Push != policy.PushAll:
		e.problem("target",
			"add it to branches in the policy, or a person runs: seconder init --target "+shell.Quote(record.ShortRef(usual)),
			"the target is %s, and not %s, which is the default branch; "+
				"pushes to both are gated, but status, review and the policy go by %s",
			branch, record.ShortRef(usual), branch)
	case known[t.Tracking(t.Branch)] == "":
		e.note("target", "%s is not on %s yet", branch, t.Remote)
	default:
		e.ok("target", "%s", t.Place())
	}
	e.branches(ctx, w, t, rules.Policy)
	return &rules
}

// branches names the entries of the policy that do not say plainly what they gate.
func (e *exam) branches(ctx context.Context, w *workspace.Workspace, t *record.Target, rules policy.Policy) {
	remotes, _ := w.Repo.Remotes(ctx)
	for _, entry := range rules.Branches {
		remote, name, found := strings.Cut(strings.TrimPrefix(entry, "remotes/"), "/")
		if !found || (remote != "origin" && !slices.Contains(remotes, remote)) {
			continue
		}
		cure := "write " + name + " there, which every clone reads alike"
		if remote == "origin" || remote == "upstream" || remote == t.Remote {
			e.advise("policy", cure, "branches has "+entry+", which is taken for "+name)
		} else if !rules.GatesBranch("refs/heads/"+name, t.Remote) {
			e.problem("policy", cure, "branches has %s, which does not gate %s, since the target is not on %s", entry, name, remote)
		}
	}
}

// locate returns an error with the cure when the target's remote or branch has gone by another name.
func locate(ctx context.Context, w *workspace.Workspace, t *record.Target) error {
	remotes, err := w.Repo.Remotes(ctx)
	switch {
	case err != nil:
		return err
	case len(remotes) == 0 && t.Published:
		return fmt.Errorf("its remote, %s, is gone; run git remote add %s URL, then git fetch", t.Remote, shell.Quote(t.Remote))
	case len(remotes) > 0 && !slices.Contains(remotes, t.Remote):
		other := "NAME"
		if len(remotes) == 1 {
			other = shell.Quote(remotes[0])
		}
		return fmt.Errorf("there is no remote %s, only %s; a person runs: seconder init --remote %s",
			t.Remote, strings.Join(remotes, ", "), other)
	}
	usual := w.Repo.RemoteHead(ctx, t.Remote)
	if usual == "" || usual == t.Branch || !t.Published {
		return nil
	}
	known, err := w.Repo.Refs(ctx, t.Tracking(t.Branch))
	if err != nil {
		return err
	}
	if len(known) == 0 {
		return fmt.Errorf("%s is gone from %s, whose default branch is now %s; a person runs: seconder init --target %s",
			record.ShortRef(t.Branch), t.Remote, record.ShortRef(usual), shell.Quote(record.ShortRef(usual)))
	}
	return nil
}
