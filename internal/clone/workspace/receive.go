package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"seconder/internal/clone/setup"
	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/core/shell"
	"seconder/internal/desk"
	"seconder/internal/sys/git"
)

var errNotBare = errors.New("only a bare repository can judge the pushes that it receives; " +
	"make one with git clone --bare, and run seconder init --receive there")

// Receives reports whether the repository at dir judges the pushes that it receives.
// A bare repository whose record cannot be read is taken to do so.
func Receives(ctx context.Context, dir string) bool {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return false
	}
	if !repo.Bare {
		return false
	}
	w, err := Open(ctx, dir, desk.Read)
	if err != nil {
		return true
	}
	defer w.Close()
	t, err := w.Target(ctx)
	if err != nil {
		return true
	}
	return t.Receives()
}

// OpenReceiving opens the repository in which git runs a pre-receive hook. A hand-written hook needs
// no init, but a ledger that has gone missing is never made anew.
func OpenReceiving(ctx context.Context, dir string) (*Workspace, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	if !repo.Bare {
		return nil, errNotBare
	}
	access := desk.Write
	if missing(StateDir(repo)) && !setup.Gated(repo.CommonDir) {
		access = desk.Create
	}
	w, err := Open(ctx, dir, access)
	if err != nil {
		return nil, err
	}
	if err := w.beginReceiving(ctx); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// beginReceiving records this repository as the target at first use, and later checks that it still is.
func (w *Workspace) beginReceiving(ctx context.Context) error {
	if err := w.loadTarget(ctx); err != nil {
		return err
	}
	switch {
	case w.target == nil:
		t, err := w.ownTarget(ctx, "")
		if err != nil {
			return err
		}
		if err := w.Writable(); err != nil {
			return err
		}
		return w.SetTarget(ctx, t)
	case !w.target.Receives():
		return fmt.Errorf("the gate here guards %s, and not this repository; "+
			"have its admin run seconder init --receive there, or seconder login with a hook token", w.target.Place())
	case w.Server != nil:
		// The project's target may have changed since the login, and would then go unguarded.
		w.Server.StoredOnly = true
		_, err := w.Server.Check(ctx)
		return err
	}
	return nil
}

// ownTarget returns a branch of this repository: the named one, or else its default.
func (w *Workspace) ownTarget(ctx context.Context, branch string) (record.Target, error) {
	if !w.Repo.Bare {
		return record.Target{}, errNotBare
	}
	// HEAD often names a master that nobody has pushed.
	names := []string{cmp.Or(w.Repo.Branch, "refs/heads/main"), "refs/heads/main", "refs/heads/master"}
	if branch != "" {
		named, err := w.branchRef(ctx, record.Here, branch)
		if err != nil {
			return record.Target{}, err
		}
		names = []string{named}
	}
	tips, err := w.Repo.Refs(ctx, names...)
	if err != nil {
		return record.Target{}, err
	}
	existing := firstOf(names, tips)
	referent, err := w.Repo.Referent(ctx, cmp.Or(existing, names[0]))
	return record.Target{Remote: record.Here, Branch: referent, Baseline: tips[existing], Published: true}, err
}

// ProposeReceived is ProposePush and ProposeTags for the repository that receives. It returns the updates to be judged.
func (w *Workspace) ProposeReceived(ctx context.Context, updates []Update) ([]*GatedUpdate, error) {
	branches, err := w.Repo.Branches(ctx)
	if err != nil {
		return nil, err
	}
	trunk, err := w.trunk(ctx, "")
	if err != nil {
		return nil, err
	}
	rules, err := w.RulesAt(ctx, trunk)
	if err != nil {
		return nil, err
	}
	gated := guarded{target: w.target, rules: rules, usual: branches.Default}
	var landings []*GatedUpdate
	var others []Update
	for _, pushed := range updates {
		u := pushed
		if u.Ref, err = w.judgedName(ctx, u.Ref, branches.Referents, gated); err != nil {
			return nil, fmt.Errorf("%s: %w", record.ShortRef(pushed.Ref), err)
		}
		if !isBranch(u.Ref) {
			others = append(others, u)
			continue
		}
		l, err := w.received(ctx, u, trunk, gated)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", record.ShortRef(pushed.Ref), err)
		}
		if l != nil {
			landings = append(landings, l)
		}
	}
	tags, err := w.tagsAmong(ctx, others)
	if err != nil {
		return nil, err
	}
	g := ground{trunk: trunk, tips: gated.tips(branches), brought: broughtBy(landings)}
	tagged, err := w.tagLandings(ctx, tags, g, rules.Policy)
	if err != nil {
		return nil, err
	}
	for _, l := range tagged {
		if l.Proposal.Owner, err = w.ownerOf(ctx, l.Proposal.Head); err != nil {
			return nil, err
		}
	}
	return append(landings, tagged...), nil
}

// judgedName returns the ref that an update moves, or a gated branch that is symbolic and moves with it.
func (w *Workspace) judgedName(ctx context.Context, name string, referents map[string]string, gated guarded) (string, error) {
	ref, err := w.Repo.Referent(ctx, name)
	if err != nil {
		return "", err
	}
	target, judged := w.target.Branch, gated.nameFor(ref, referents)
	switch {
	case strings.HasPrefix(strings.ToLower(ref), "refs/replace/"):
		return "", errors.New("a replace ref makes git show other commits than were reviewed; push without refs/replace/")
	case judged != target && strings.EqualFold(ref, target):
		return "", fmt.Errorf("some file systems take that name for %s; choose another", record.ShortRef(target))
	}
	return judged, nil
}

// ownerOf keeps the threads of pushers apart, since everybody pushes to one branch. An address admits nothing.
func (w *Workspace) ownerOf(ctx context.Context, head string) (string, error) {
	if w.Local == nil {
		return "", nil
	}
	commit, err := w.Store.Commit(ctx, head)
	return commit.Email, err
}

// received returns nil for a branch that is not gated.
func (w *Workspace) received(ctx context.Context, u Update, trunk string, gated guarded) (*GatedUpdate, error) {
	t, ref, rules := w.target, u.Ref, gated.rules
	tip, err := w.ref(ctx, ref)
	if err != nil {
		return nil, err
	}
	if tip == "" && u.New == "" {
		return nil, nil
	}
	l := &GatedUpdate{Ref: ref, Policy: rules.Policy}
	l.Proposal = record.Proposal{Target: ref, PolicyCommit: trunk, Head: u.New, Branch: ref}
	p := &l.Proposal
	if p.Owner, err = w.ownerOf(ctx, u.New); err != nil {
		return nil, err
	}
	if trunk != "" && !gated.gates(ref) {
		if rules.Gate.Push != policy.PushAll || u.New == "" {
			return nil, nil
		}
		p.Target, p.Tip = t.Branch, trunk
		return l, nil
	}
	// The branch is gated. A note says why, unless init or the policy named it.
	switch {
	case gated.names(ref):
	case rules.Fault != "":
		l.Notes = append(l.Notes, allGated)
	case trunk == "":
		l.Notes = append(l.Notes, fmt.Sprintf("the target, %s, does not exist here, so every branch is gated", record.ShortRef(t.Branch)))
		if tip == "" {
			p.Target = t.Branch
		}
	default:
		l.Notes = gated.notes(ref)
	}
	// The old id is only the pusher's word, and git deletes a branch even when that names no commit.
	if u.Old != tip {
		return nil, errors.New("the branch is not where this push expects it; fetch, rebase, and push again")
	}
	err = w.compare(ctx, p, u)
	if p.Rewrite != nil && w.Server != nil {
		l.Notes = append(l.Notes, "to put a rewrite before a person, push it from a clone that is logged in, without --no-verify")
	}
	return l, err
}

// Command spells seconder as it is run on this repository from elsewhere on its machine.
func (w *Workspace) Command() string { return "seconder -C " + shell.Quote(w.Repo.GitDir) }

// hintsForBare respells the next steps where the ledger is in the receiving repository. The pusher's clone
// knows nothing of that ledger, and only a push brings a change to it.
func (w *Workspace) hintsForBare(d *gate.Decision) {
	for i, r := range d.Reasons {
		switch {
		case r.Step.Verb == gate.DoReview && r.Needs == gate.NeedsAuthor:
			d.Reasons[i].Next = "repair it, commit, and push again"
		case r.Step.Verb == gate.DoReview:
			d.Reasons[i].Next = "push again"
		case r.Step.Verb != "" && r.Rule != gate.PolicyInvalid:
			d.Reasons[i].Next = r.Step.Command(w.Command())
		}
	}
	if d.Scan != "" {
		clearHits := gate.Step{Verb: gate.DoClear, On: d.Scan}
		d.Notes = append(d.Notes, "on the repository's machine, that is: "+clearHits.Command(w.Command()))
	}
}
