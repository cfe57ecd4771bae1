package workspace

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
)

// remoteTimeout bounds a question to a remote.
const remoteTimeout = 20 * time.Second

// Target returns the recorded target. Before first use it is worked out, and a writer records it.
func (w *Workspace) Target(ctx context.Context) (t *record.Target, err error) {
	if w.target == nil {
		if w.target, err = w.Targets.Target(ctx); err != nil {
			return nil, err
		}
	}
	if w.target == nil {
		found, err := w.FindTarget(ctx, "", "", false)
		if err != nil {
			return nil, err
		}
		if w.target = &found; w.writes {
			return w.target, w.SetTarget(ctx, found)
		}
	}
	return w.target, nil
}

// SetTarget records a target that FindTarget returned.
func (w *Workspace) SetTarget(ctx context.Context, t record.Target) error {
	stored, err := w.Targets.SetTarget(ctx, w.Caller, t)
	if err != nil {
		return err
	}
	w.target = stored
	return nil
}

// FindTarget fills in whichever of the remote and the branch is empty, and the baseline. The remote
// itself is asked when ask is set, or when a writer has nothing else to go by.
func (w *Workspace) FindTarget(ctx context.Context, remote, branch string, ask bool) (record.Target, error) {
	remotes, err := w.Repo.Remotes(ctx)
	if err != nil {
		return record.Target{}, err
	}
	t := record.Target{Remote: remote}
	switch {
	case remote == record.Here || (remote == "" && len(remotes) == 0 && w.Repo.Bare):
		return w.ownTarget(ctx, branch)
	case remote != "" && len(remotes) > 0 && !slices.Contains(remotes, remote):
		return t, fmt.Errorf("there is no remote %q; name one of %s", remote, strings.Join(remotes, ", "))
	case remote != "":
	case len(remotes) == 0 || slices.Contains(remotes, "origin"):
		t.Remote = "origin"
	case len(remotes) == 1:
		t.Remote = remotes[0]
	default:
		return t, fmt.Errorf("cannot tell which of %s to guard; run seconder init --remote NAME", strings.Join(remotes, ", "))
	}
	if branch == "" {
		t.Branch = w.Repo.RemoteHead(ctx, t.Remote)
	} else if t.Branch, err = w.branchRef(ctx, t.Remote, branch); err != nil {
		return t, err
	}
	if slices.Contains(remotes, t.Remote) && (ask || (w.writes && t.Branch == "")) {
		if err := w.askRemote(ctx, &t, branch == ""); err != nil {
			return t, err
		}
	}
	return t, w.findLocally(ctx, &t)
}

// askRemote learns the default branch, and fetches the target if this clone has never seen it.
// A remote that does not answer leaves it to what the clone knows.
func (w *Workspace) askRemote(ctx context.Context, t *record.Target, useDefault bool) error {
	asking, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()
	names := slices.DeleteFunc([]string{t.Branch, "refs/heads/main", "refs/heads/master"}, func(name string) bool { return name == "" })
	listing, _ := w.Repo.ListRemote(asking, t.Remote, names...)
	if useDefault {
		t.Branch = cmp.Or(listing.Default, t.Branch, firstOf(names, listing.Tips))
	}
	if t.Branch == "" || (t.Branch != listing.Default && listing.Tips[t.Branch] == "") {
		return nil
	}
	if known, err := w.Repo.Refs(ctx, t.Tracking(t.Branch)); err != nil || len(known) > 0 {
		return err
	}
	t.Published = true
	return w.Repo.Fetch(ctx, t.Remote, t.Branch)
}

func firstOf(names []string, present map[string]string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return present[name] != "" }); i >= 0 {
		return names[i]
	}
	return ""
}

// findLocally settles the branch by the usual names, if need be, and notes where it stands.
func (w *Workspace) findLocally(ctx context.Context, t *record.Target) error {
	branches := []string{t.Branch}
	if t.Branch == "" {
		branches = []string{"refs/heads/main", "refs/heads/master", cmp.Or(w.Repo.Branch, "refs/heads/main")}
	}
	var names []string
	for _, branch := range branches {
		names = append(names, t.Tracking(branch))
	}
	names = append(names, branches...)
	found, err := w.Repo.Refs(ctx, names...)
	t.Branch = branches[len(branches)-1]
	if i := slices.Index(names, firstOf(names, found)); i >= 0 {
		t.Branch, t.Baseline, t.Published = branches[i%len(branches)], found[names[i]], t.Published || i < len(branches)
	}
	return err
}

// branchRef returns the full name of a branch that was typed as main, origin/main or refs/heads/main.
func (w *Workspace) branchRef(ctx context.Context, remote, typed string) (string, error) {
	name := strings.TrimPrefix(record.ShortRef(strings.TrimPrefix(typed, "refs/remotes/")), remote+"/")
	if strings.HasPrefix(name, "-") || name == "HEAD" || !w.Repo.ValidRef(ctx, "refs/heads/"+name) {
		return "", fmt.Errorf("%q is not a branch's name; give one such as main", typed)
	}
	return "refs/heads/" + name, nil
}

// ref reads each ref once, so that one command sees one state.
func (w *Workspace) ref(ctx context.Context, name string) (string, error) {
	if id, known := w.refs[name]; known {
		return id, nil
	}
	id, err := w.Repo.Ref(ctx, name)
	if err != nil {
		return "", err
	}
	if w.refs == nil {
		w.refs = map[string]string{}
	}
	w.refs[name] = id
	return id, nil
}

// trunk returns the recorded target's tip, as far as this clone knows it, for judging head.
func (w *Workspace) trunk(ctx context.Context, head string) (string, error) {
	t, err := w.Target(ctx)
	if err != nil {
		return "", err
	}
	tracking := t.Tracking(t.Branch)
	tip, err := w.ref(ctx, tracking)
	switch {
	case err != nil:
		return "", err
	case t.Receives():
		return tip, nil
	case tip == "" && t.Published:
		if remotes, err := w.Repo.Remotes(ctx); err == nil && !slices.Contains(remotes, t.Remote) {
			return "", fmt.Errorf("the target is on %s, and this clone has no such remote any more; have a person name the new one with seconder init --remote NAME", t.Remote)
		}
		return "", fmt.Errorf("this clone has no %s, which is the target; run git fetch %s +%s:%s, or have a person name another with seconder init --remote R --target B",
			strings.TrimPrefix(tracking, "refs/remotes/"), t.Remote, t.Branch, tracking)
	case tip == "":
		return standIn(t, head), nil
	case w.writes && !t.Published:
		w.target, err = w.Targets.Published(ctx, w.Caller)
	}
	return tip, err
}

// standIn returns the baseline. The work that moved it up last is still judged against the one before.
func standIn(t *record.Target, head string) string {
	if t.Previous != nil && head == t.Baseline {
		return *t.Previous
	}
	return t.Baseline
}

// Rules returns the policy in force.
func (w *Workspace) Rules(ctx context.Context) (facts.Rules, error) {
	trunk, err := w.trunk(ctx, "")
	if err != nil {
		return facts.Rules{}, err
	}
	return facts.RulesAt(ctx, w.Store, trunk)
}

// setTips sets the tips of a proposal that has its target and its head.
func (w *Workspace) setTips(ctx context.Context, p *record.Proposal) (err error) {
	if p.PolicyCommit, err = w.trunk(ctx, p.Head); err != nil || p.Target == w.target.Branch {
		p.Tip = p.PolicyCommit
		return err
	}
	if p.Tip, err = w.ref(ctx, w.target.Tracking(p.Target)); err != nil || p.Tip != "" {
		return err
	}
	// A gated branch that the remote lacks will be judged from the trunk when it is pushed.
	rules, err := facts.RulesAt(ctx, w.Store, p.PolicyCommit)
	if err == nil && !rules.GatesBranch(p.Target, w.target.Remote) {
		p.Tip, err = w.ref(ctx, p.Target)
	}
	return err
}
