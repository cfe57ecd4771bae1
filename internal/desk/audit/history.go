package audit

import (
	"context"
	"errors"
	"slices"
	"time"

	"seconder/internal/sys/git"
)

var errShallow = errors.New("this shallow clone lacks some of the history to audit; run git fetch --unshallow")

// history is the commits to audit, with what is known of when they reached the target.
type history struct {
	start, tip string
	commits    map[string]git.Commit
	sightings  []git.Sighting
	// stood marks the commits at which the target was seen.
	stood map[string]bool
	// pushed gives, for a commit that this clone pushed, where the target stood before.
	pushed map[string]string
	// cut is the ledger's last sequence number before a commit was known to have landed.
	cut map[string]int64
	// trail counts the sightings on the best way from the start to a commit.
	trail map[string]int
}

func byID(commits []git.Commit) map[string]git.Commit {
	found := make(map[string]git.Commit, len(commits))
	for _, c := range commits {
		found[c.ID] = c
	}
	return found
}

func readHistory(ctx context.Context, store *git.Store, known *stored, start string, req Request) (*history, error) {
	commits, err := store.Between(ctx, req.Tip, start)
	if err != nil {
		return nil, err
	}
	h := &history{
		start:     start,
		tip:       req.Tip,
		commits:   byID(commits),
		sightings: req.Sightings,
		stood:     map[string]bool{req.Tip: true},
		pushed:    map[string]string{},
		cut:       map[string]int64{},
		trail:     map[string]int{start: 1},
	}
	if err := h.requireWhole(ctx, store); err != nil {
		return nil, err
	}
	h.sight(known, commits)
	for _, c := range slices.Backward(commits) {
		for _, parent := range c.Parents {
			h.bound(parent, h.cut[c.ID])
		}
	}
	for _, c := range commits {
		for _, parent := range c.Parents {
			h.trail[c.ID] = max(h.trail[c.ID], h.trail[parent])
		}
		if h.stood[c.ID] {
			h.trail[c.ID]++
		}
	}
	return h, nil
}

// requireWhole refuses a history that ends at a shallow clone's cut, and not at the start.
func (h *history) requireWhole(ctx context.Context, store *git.Store) error {
	for _, c := range h.commits {
		for _, parent := range c.Parents {
			if !store.Shallow() || h.commits[parent].ID != "" {
				continue
			}
			present, err := store.Has(ctx, parent)
			if err != nil {
				return err
			}
			if !present {
				return errShallow
			}
			whole, err := store.IsAncestor(ctx, parent, h.start)
			if err != nil {
				return err
			}
			if !whole {
				return errShallow
			}
		}
	}
	return nil
}

// bound notes that a commit had landed by the time that the ledger went past a sequence number.
func (h *history) bound(id string, seq int64) {
	if earlier, ok := h.cut[id]; !ok || seq < earlier {
		h.cut[id] = seq
	}
}

// sight notes where the ledger and the reflog saw the target.
func (h *history) sight(known *stored, commits []git.Commit) {
	h.bound(h.tip, known.head)
	lastNamed := map[string]time.Time{}
	for _, r := range known.records {
		if p, ok := known.proposal(r); ok {
			h.stood[p.PolicyCommit] = true
			lastNamed[p.PolicyCommit] = r.Header().At
			h.bound(p.PolicyCommit, r.Header().Seq-1)
		}
	}
	// Git dates a reflog by GIT_COMMITTER_DATE, so a time that the ledger contradicts is not used.
	notBefore := map[string]time.Time{}
	for _, c := range commits {
		times := []time.Time{known.terms[0].At}
		for _, parent := range c.Parents {
			times = append(times, notBefore[parent], lastNamed[parent])
		}
		notBefore[c.ID] = slices.MaxFunc(times, time.Time.Compare)
	}
	previous := h.start
	for _, s := range h.sightings {
		h.stood[s.Commit] = true
		if s.Pushed {
			h.pushed[s.Commit] = previous
		}
		previous = s.Commit
		if s.Before.After(notBefore[s.Commit]) {
			h.bound(s.Commit, known.before(s.Before))
		}
	}
}

// step is a commit, and the parent that it followed on its line.
type step struct {
	git.Commit
	parent string
}

// line returns the way to head through the commits, oldest first. It follows first parents, except
// where the target is known to have been another parent: it was merged into a branch, and that branch was pushed.
func (h *history) line(head string, commits map[string]git.Commit) []step {
	var line []step
	for commits[head].ID != "" {
		s := step{Commit: commits[head]}
		for _, parent := range s.Parents {
			if s.parent == "" || h.trail[parent] > h.trail[s.parent] {
				s.parent = parent
			}
		}
		line = append(line, s)
		head = s.parent
	}
	slices.Reverse(line)
	return line
}
