package coverage

import (
	"context"
	"slices"

	"seconder/internal/gate"
	"seconder/internal/git"
	"seconder/internal/record"
)

// stops returns the commits at which a link can begin or end: the base, the head, and the head's
// first parents that have all of the base in their history.
func (c *Change) stops() []string {
	byID, onBase := map[string]git.Commit{}, map[string]bool{c.Base: true}
	for _, commit := range c.Commits {
		byID[commit.ID] = commit
		onBase[commit.ID] = c.Base == "" || slices.ContainsFunc(commit.Parents, func(id string) bool { return onBase[id] })
	}
	stops := []string{c.Head}
	for at, tree := byID[c.Head], c.Tree; len(at.Parents) > 0; {
		child := at
		if at = byID[at.Parents[0]]; at.ID == "" || !onBase[at.ID] {
			break
		}
		// A commit that changes nothing is no link of its own.
		if at.Tree != tree || len(child.Parents) > 1 {
			stops, tree = append(stops, at.ID), at.Tree
		}
	}
	stops = append(stops, c.Base)
	slices.Reverse(stops)
	return stops
}

// findLinks walks forward from the base along whatever stretches a candidate covers.
func (g *gatherer) findLinks(ctx context.Context) error {
	stops := g.Change.stops()
	last := len(stops) - 1
	point := func(i int) gate.Point {
		switch i {
		case 0:
			return gate.Base
		case last:
			return gate.Head
		}
		return gate.Point(i + 1)
	}
	g.points = gate.Point(last)
	reached := map[int]bool{0: true}
	for from := range last {
		for to := from + 1; to <= last && reached[from]; to++ {
			if len(g.pool) == 0 || len(g.Steps) > 0 {
				to = last
			}
			stretch, err := g.Change.Stretch(ctx, stops[from], stops[to])
			if err != nil {
				return err
			}
			link := gate.Link{From: point(from), To: point(to), Start: stops[from], Commits: from, Paths: stretch.Touched()}
			covered, err := g.cover(ctx, link, stretch)
			if err != nil {
				return err
			}
			reached[to] = reached[to] || covered
			if to < last && !g.fitsAny(link.Paths) {
				to = last - 1
			}
		}
	}
	return nil
}

// fitsAny reports whether some candidate touches all of the paths. If none does, no longer stretch is covered.
func (g *gatherer) fitsAny(paths []string) bool {
	return slices.ContainsFunc(g.pool, func(c *record.Candidate) bool {
		return !slices.ContainsFunc(paths, func(path string) bool { return !touchesEither(c, path) })
	})
}

// touchesEither is touches for a candidate by itself, and together with the part that it follows.
func touchesEither(c *record.Candidate, path string) bool {
	return touches(c.Span, path) || (c.Onto != nil && touches(*c.Onto, path))
}

func touches(s record.Span, path string) bool {
	_, net := fileAt(s.Files, record.Path(path))
	_, passing := fileAt(s.Passing, record.Path(path))
	return net || passing
}

// cover adds the link if it ends at the head or a candidate covers it, and reports the latter.
func (g *gatherer) cover(ctx context.Context, link gate.Link, stretch *Change) (covered bool, err error) {
	whole := link.From == gate.Base && link.To == gate.Head
	pool := g.pool
	if len(pool) > fewCandidates {
		stranger, err := stretch.strangers(ctx, g.store)
		if err != nil {
			return false, err
		}
		pool = slices.DeleteFunc(slices.Clone(pool), stranger)
	}
	for _, c := range pool {
		if same, shown, err := compare(ctx, g.store, c.Span, stretch.Span); err != nil {
			return false, err
		} else if shown {
			cover, err := g.coverBy(ctx, c)
			if err != nil {
				return false, err
			}
			link.Covers = append(link.Covers, cover)
		} else if same && whole {
			// Passing a file through the commits ends an approval, and must not shake off a rejection.
			g.Facts.Alike = append(g.Facts.Alike, c.ID)
		}
		if c.Onto == nil {
			continue
		}
		same, shown, err := compare(ctx, g.store, *c.Onto, stretch.Span)
		if err == nil && same && whole {
			g.Facts.Alike = append(g.Facts.Alike, c.ID)
		}
		if err == nil && shown {
			covered, err = true, g.unsquash(ctx, link, c)
		}
		if err != nil {
			return false, err
		}
	}
	if len(link.Covers) > 0 || link.To == gate.Head {
		g.Facts.Links = append(g.Facts.Links, link)
	}
	return covered || len(link.Covers) > 0, nil
}

// unsquash adds the links that a follow-up and its first part once were, for a stretch that holds both.
func (g *gatherer) unsquash(ctx context.Context, outer gate.Link, followup *record.Candidate) error {
	from := outer.From
	steps := append(slices.Clone(followup.Follows), []string{followup.ID})
	for i, ids := range steps {
		g.points++
		link := gate.Link{From: from, To: g.points, Squashed: true, Commits: outer.Commits}
		if i == len(steps)-1 {
			link.To = outer.To
		}
		for _, id := range ids {
			c, err := g.candidate(ctx, id)
			if err != nil {
				return err
			}
			cover, err := g.coverBy(ctx, c)
			if err != nil {
				return err
			}
			link.Covers, link.Paths = append(link.Covers, cover), append(link.Paths, c.Touched()...)
		}
		slices.Sort(link.Paths)
		link.Paths = slices.Compact(link.Paths)
		g.Facts.Links, from = append(g.Facts.Links, link), link.To
	}
	return nil
}

func (g *gatherer) coverBy(ctx context.Context, c *record.Candidate) (gate.Cover, error) {
	spent, err := g.hasLanded(ctx, c)
	other := (g.Proposal.Staged && c.Message != g.Change.Message()) || (len(g.Steps) > 0 && c.Proposal.Staged)
	return gate.Cover{Candidate: c.ID, Spent: spent, OtherMessage: other}, err
}
