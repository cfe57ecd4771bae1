package desk

import (
	"context"
	"maps"
	"slices"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/sys/git"
)

// holding is the commits that were kept for a candidate, and the tips whose history was left out.
type holding struct{ commits, tips []string }

func (h *holding) add(p record.Proposal, commits ...string) {
	h.commits = append(h.commits, p.Head)
	h.commits = append(h.commits, commits...)
	h.tips = append(h.tips, p.Tip, p.PolicyCommit)
}

func (f *forgetter) holdings() map[string]*holding {
	held := map[string]*holding{}
	for _, r := range f.records {
		switch r := r.(type) {
		case *record.Candidate:
			held[r.ID] = &holding{}
			held[r.ID].add(r.Proposal, r.Head, r.Base, r.Whole().Base)
		case *record.Assignment:
			if h := held[r.Candidate]; h != nil {
				h.add(r.Proposal)
			}
		}
	}
	return held
}

func (f *forgetter) earlierObjects() git.Objects {
	known := git.Objects{}
	for _, earlier := range f.earlier {
		for _, id := range earlier.Objects {
			known[id] = true
		}
	}
	return known
}

// findObjects lists the store's objects that the candidate brought and no other needs.
func (f *forgetter) findObjects(ctx context.Context, c *record.Candidate) error {
	if f.OnServer() {
		if err := f.store.Shared.Sync(ctx); err != nil {
			return err
		}
	}
	kept, err := f.store.Kept(ctx)
	if err != nil {
		return err
	}
	held := f.holdings()
	erased, err := f.store.Reached(ctx, kept, held[c.ID].commits, held[c.ID].tips)
	if err != nil {
		return err
	}
	// An erasure that was cut short may have left a file without the commit that leads to it.
	maps.Copy(erased, f.earlierObjects())
	if err := f.spare(ctx, c, held, kept, erased); err != nil {
		return err
	}
	f.order.Objects = slices.Sorted(maps.Keys(erased))
	return f.erasePacks(ctx, erased)
}

// spare takes out of erased what a candidate needs that is not forgotten.
func (f *forgetter) spare(ctx context.Context, c *record.Candidate, held map[string]*holding, kept, erased git.Objects) error {
	paths := c.Whole().Touched()
	var strangers holding
	for _, other := range record.All[*record.Candidate](f.records) {
		if other.ID == c.ID || other.Forgotten != nil {
			continue
		}
		h := held[other.ID]
		near := other.Thread == c.Thread || other.Base == c.Head ||
			slices.ContainsFunc(other.Whole().Touched(), func(path string) bool { return slices.Contains(paths, path) })
		if !near {
			// These can share a file only by chance, and one walk serves for all of them.
			strangers.commits = append(strangers.commits, h.commits...)
			strangers.tips = append(strangers.tips, h.tips...)
			continue
		}
		needed, err := f.store.Reached(ctx, kept, h.commits, h.tips)
		if err != nil {
			return err
		}
		if needed[c.Head] {
			f.order.Sharers = append(f.order.Sharers, record.Sharer{Candidate: other.ID, Commits: true})
		}
		maps.DeleteFunc(erased, func(id string, _ bool) bool { return needed[id] })
	}
	needed, err := f.store.Reached(ctx, kept, strangers.commits, strangers.tips)
	if err != nil {
		return err
	}
	maps.DeleteFunc(erased, func(id string, _ bool) bool { return needed[id] })
	return nil
}

// erasePacks takes the objects out of the packs that a server keeps in its ledger.
func (f *forgetter) erasePacks(ctx context.Context, erased git.Objects) error {
	// Only a forgotten candidate can have brought them, and its pack was stored just before it.
	since := time.Now()
	for _, c := range record.All[*record.Candidate](f.records) {
		if (c.Forgotten != nil || c.ID == f.order.Candidate) && c.At.Before(since) {
			since = c.At
		}
	}
	for _, pack := range record.All[*record.Pack](f.records) {
		if pack.Content == "" || pack.At.Before(since.Add(-24*time.Hour)) {
			continue
		}
		content, err := f.ledger.Text(ctx, pack.Content)
		if err != nil {
			return err
		}
		left, err := f.store.Without(ctx, content, erased)
		if err != nil {
			return err
		}
		if left == content {
			continue
		}
		pack.Content = ""
		f.write.Changed = append(f.write.Changed, pack)
		if left != "" {
			pack.Content = record.DigestOf([]byte(left))
			f.write.Texts = append(f.write.Texts, left)
		}
	}
	return nil
}
