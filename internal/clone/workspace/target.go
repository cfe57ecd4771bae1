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
func (w *Workspace) Target(ctx context.Context) (*record.Target, error) {
	if w.target != nil {
		return w.target, nil
	}
	if err := w.loadTarget(ctx); err != nil {
		return nil, err
	}
	if w.target != nil {
		return w.target, nil
	}
	found, err := w.FindTarget(ctx, "", "", false)
	if err != nil {
		return nil, err
	}
	w.target = &found
	if !w.writes {
		return w.target, nil
	}
	err = w.SetTarget(ctx, found)
	return w.target, err
}

// loadTarget reads the recorded target, which is nil before first use.
func (w *Workspace) loadTarget(ctx context.Context) error {
	t, err := w.Targets.Target(ctx)
	w.target = t
	return err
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
	if remote == record.Here || (remote == "" && len(remotes) == 0 && w.Repo.Bare) {
		return w.ownTarget(ctx, branch)
	}
	var t record.Target
	t.Remote, err = chooseRemote(remote, remotes)
	if err != nil {
		return t, err
	}
	if branch == "" {
		t.Branch = w.Repo.RemoteHead(ctx, t.Remote)
	} else {
		t.Branch, err = w.branchRef(ctx, t.Remote, branch)
		if err != nil {
			return t, err
		}
	}
	mustAsk := ask || (w.writes && t.Branch == "")
	if mustAsk && slices.Contains(remotes, t.Remote) {
		if err := w.askRemote(ctx, &t, branch == ""); err != nil {
			return t, err
		}
	}
	err = w.findLocally(ctx, &t)
	return t, err
}

// chooseRemote returns the remote to guard. A clone with no remote yet may name any, and otherwise gets origin.
func chooseRemote(named string, remotes []string) (string, error) {
	switch {
	case named != "" && len(remotes) > 0 && !slices.Contains(remotes, named):
		return named, fmt.Errorf("there is no remote %q; name one of %s", named, strings.Join(remotes, ", "))
	case named != "":
		return named, nil
	case len(remotes) == 0 || slices.Contains(remotes, "origin"):
		return "origin", nil
	case len(remotes) == 1:
		return remotes[0], nil
	}
	return "", fmt.Errorf("cannot tell which of %s to guard; run seconder init --remote NAME", strings.Join(remotes, ", "))
}

// askRemote learns the default branch, and fetches the target if this clone has never seen it.
// A remote that does not answer leaves it to what the clone knows.
func (w *Workspace) askRemote(ctx context.Context, t *record.Target, useDefault bool) error {
	asking, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()
	names := []string{"refs/heads/main", "refs/heads/master"}
	if t.Branch != "" {
		names = slices.Insert(names, 0, t.Branch)
	}
	listing, _ := w.Repo.ListRemote(asking, t.Remote, names...)
	if useDefault {
		t.Branch = cmp.Or(listing.Default, t.Branch, firstOf(names, listing.Tips))
	}
	if t.Branch == "" || (t.Branch != listing.Default && listing.Tips[t.Branch] == "") {
		return nil
	}
	known, err := w.Repo.Refs(ctx, t.Tracking(t.Branch))
	if err != nil {
		return err
	}
	if len(known) > 0 {
		return nil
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
	var tracking []string
	for _, branch := range branches {
		tracking = append(tracking, t.Tracking(branch))
	}
	t.Branch = branches[len(branches)-1]
	found, err := w.Repo.Refs(ctx, slices.Concat(tracking, branches)...)
	if err != nil {
		return err
	}
	// A branch that has been seen on the remote comes before any that is only local.
	for i, ref := range tracking {
		if found[ref] != "" {
			t.Branch, t.Baseline, t.Published = branches[i], found[ref], true
			return nil
		}
	}
	if local := firstOf(branches, found); local != "" {
		t.Branch, t.Baseline = local, found[local]
	}
	return nil
}

// branchRef returns the full name of a branch that was typed as main, origin/main or refs/heads/main.
func (w *Workspace) branchRef(ctx context.Context, remote, typed string) (string, error) {
	name := record.ShortRef(strings.TrimPrefix(typed, "refs/remotes/"))
	name = strings.TrimPrefix(name, remote+"/")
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
	tip, err := w.ref(ctx, t.Tracking(t.Branch))
	if err != nil {
		return "", err
	}
	switch {
	case t.Receives():
		return tip, nil
	case tip == "" && t.Published:
		return "", w.errUntracked(ctx, t)
	case tip == "":
		return standIn(t, head), nil
	case w.writes && !t.Published:
		w.target, err = w.Targets.Published(ctx, w.Caller)
		return tip, err
	}
	return tip, nil
}

// errUntracked explains a published target for which this clone has no tracking ref.
func (w *Workspace) errUntracked(ctx context.Context, t *record.Target) error {
	tracking := t.Tracking(t.Branch)
	unfetched := fmt.Errorf("this clone has no %s, which is the target; run git fetch %s +%s:%s, "+
		"or have a person name another with seconder init --remote R --target B",
		strings.TrimPrefix(tracking, "refs/remotes/"), t.Remote, t.Branch, tracking)
	remotes, err := w.Repo.Remotes(ctx)
	if err != nil {
		return unfetched
	}
	if slices.Contains(remotes, t.Remote) {
		return unfetched
	}
	return fmt.Errorf("the target is on %s, and this clone has no such remote any more; "+
		"have a person name the new one with seconder init --remote NAME", t.Remote)
}

// standIn returns the baseline, which stands in for the tip of a target that the remote lacks.
// The work that moved the baseline up last is still judged against the baseline before it.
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
	return w.RulesAt(ctx, trunk)
}

// RulesAt returns the policy in a commit. A commit never changes, so each is read once.
func (w *Workspace) RulesAt(ctx context.Context, commit string) (facts.Rules, error) {
	if rules, known := w.rules[commit]; known {
		return rules, nil
	}
	rules, err := facts.RulesAt(ctx, w.Store, commit)
	if err != nil {
		return rules, err
	}
	if w.rules == nil {
		w.rules = map[string]facts.Rules{}
	}
	w.rules[commit] = rules
	return rules, nil
}

// setTips sets the tips of a proposal that has its target and its head.
func (w *Workspace) setTips(ctx context.Context, p *record.Proposal) error {
	trunk, err := w.trunk(ctx, p.Head)
	p.PolicyCommit, p.Tip = trunk, trunk
	if err != nil {
		return err
	}
	if p.Target == w.target.Branch {
		return nil
	}
	p.Tip, err = w.ref(ctx, w.target.Tracking(p.Target))
	if err != nil {
		return err
	}
	if p.Tip != "" {
		return nil
	}
	rules, err := w.RulesAt(ctx, trunk)
	if err != nil {
		return err
	}
	// A gated branch that the remote lacks will be judged from the trunk when it is pushed.
	if rules.GatesBranch(p.Target, w.target.Remote) {
		return nil
	}
	p.Tip, err = w.ref(ctx, p.Target)
	return err
}
