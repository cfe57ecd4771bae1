package workspace

import (
	"context"
	"fmt"

	"seconder/internal/core/record"
	"seconder/internal/sys/git"
)

// sighting is where a push found the recorded target.
type sighting struct {
	tip string
	// gone is set when the remote has lost the target, and the push does not bring it back.
	gone bool
	// doubt says why the remote was not heard. The tip is then only what the clone believes.
	doubt error
}

// sightTrunk asks the recorded remote where the target stands. The policy is read there and what is
// on it needs no review, while a tracking ref can be stale or set by hand.
func (w *Workspace) sightTrunk(ctx context.Context, u Update) (sighting, error) {
	// A clone that has lost its tracking ref can still push, as long as the remote answers.
	believed, lost := w.trunk(ctx, u.New)
	t := w.target
	if t == nil || !t.Published {
		return sighting{tip: believed}, lost
	}
	listing, err := w.listRemote(ctx, t.Remote)
	if err != nil {
		return sighting{tip: believed, doubt: err}, lost
	}
	tip := listing.Tips[t.Branch]
	if tip == "" && u.Ref == t.Branch {
		return sighting{tip: standIn(t, u.New)}, nil
	}
	if tip == "" {
		return sighting{tip: believed, gone: true}, nil
	}
	return sighting{tip: tip}, w.fetchIfAbsent(ctx, t, tip)
}

// fetchIfAbsent fetches the target if this clone lacks the commit at its tip.
func (w *Workspace) fetchIfAbsent(ctx context.Context, t *record.Target, tip string) error {
	present, err := w.Store.Has(ctx, tip)
	if err != nil {
		return err
	}
	if present {
		return nil
	}
	defer clear(w.refs)
	if err := w.Repo.Fetch(ctx, t.Remote, t.Branch); err != nil {
		return fmt.Errorf("fetch %s, where the policy is read: %w; run git fetch %s", record.ShortRef(t.Branch), err, t.Remote)
	}
	return nil
}

// answer is what a remote listed, or why it did not.
type answer struct {
	listing git.Listing
	err     error
}

// listRemote asks a remote once for all the refs of a push.
func (w *Workspace) listRemote(ctx context.Context, remote string) (git.Listing, error) {
	if known, asked := w.answers[remote]; asked {
		return known.listing, known.err
	}
	asking, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()
	listing, err := w.Repo.ListRemote(asking, remote, "refs/*")
	if w.answers == nil {
		w.answers = map[string]answer{}
	}
	w.answers[remote] = answer{listing: listing, err: err}
	return listing, err
}

// verifyTip refuses an update that rests on a tip that only this clone believes in. proven is a commit
// that the destination is known to have.
func (w *Workspace) verifyTip(ctx context.Context, l *GatedUpdate, trunk sighting, proven string) error {
	t := w.target
	if trunk.doubt != nil {
		if held, _ := w.Store.IsAncestor(ctx, trunk.tip, proven); !held {
			return errUnheard(t, trunk.doubt)
		}
		return nil
	}
	believed, err := w.ref(ctx, t.Tracking(t.Branch))
	if err != nil {
		return err
	}
	if believed != "" && believed != trunk.tip {
		l.Notes = append(l.Notes, fmt.Sprintf("this clone's %s/%s is not where %s has it, "+
			"so status and review can disagree with a push; run git fetch %s", t.Remote, record.ShortRef(t.Branch), t.Remote, t.Remote))
	}
	return nil
}

// catchUp moves the baseline of an unpublished target up to HEAD's parent, which a person or a late
// verdict may have admitted when no review was waiting to see it.
func (w *Workspace) catchUp(ctx context.Context) error {
	t, err := w.Targets.Target(ctx)
	if err != nil {
		return err
	}
	if t == nil || t.Published || t.Branch != w.Repo.Branch {
		return nil
	}
	head, err := w.Store.Commit(ctx, w.Repo.Head)
	if err != nil {
		return err
	}
	if len(head.Parents) == 0 {
		return nil
	}
	upToParent := record.Proposal{Target: t.Branch, Branch: t.Branch, Tip: t.Baseline, PolicyCommit: t.Baseline, Head: head.Parents[0]}
	_, err = w.Targets.Advance(ctx, w.Caller, upToParent)
	return err
}

// FetchTip asks the remote anew where the target stands, and fetches that. Later proposals are made
// against it. It is empty for a target that was never pushed.
func (w *Workspace) FetchTip(ctx context.Context) (string, error) {
	t, err := w.Target(ctx)
	if err != nil {
		return "", err
	}
	branch, tracking := record.ShortRef(t.Branch), t.Tracking(t.Branch)
	w.answers, w.refs = nil, nil
	if t.Receives() {
		return w.ref(ctx, tracking)
	}
	listing, err := w.listRemote(ctx, t.Remote)
	if err != nil {
		return "", fmt.Errorf("cannot ask %s where %s stands: %w\ntry again when git fetch %s works", t.Remote, branch, err, t.Remote)
	}
	tip := listing.Tips[t.Branch]
	if tip == "" && t.Published {
		return "", errLost(t)
	}
	believed, err := w.ref(ctx, tracking)
	if err != nil {
		return "", err
	}
	w.refs[tracking] = tip
	if tip == "" || tip == believed {
		return tip, nil
	}
	if err := w.Repo.Fetch(ctx, t.Remote, t.Branch); err != nil {
		// Of two fetches at once, one can fail to move the tracking ref although it got the commits.
		if present, _ := w.Store.Has(ctx, tip); !present {
			return "", fmt.Errorf("cannot fetch %s: %w\ntry again when git fetch %s works", branch, err, t.Remote)
		}
	}
	return tip, nil
}

func errLost(t *record.Target) error {
	return fmt.Errorf("%s no longer has %s, which is the target; "+
		"push that again, or have a person name another with seconder init --target BRANCH", t.Remote, record.ShortRef(t.Branch))
}

func errUnheard(t *record.Target, cause error) error {
	return fmt.Errorf("cannot ask %s where %s stands, which decides what needs review: %w; push again when git fetch %s works",
		t.Remote, record.ShortRef(t.Branch), cause, t.Remote)
}
