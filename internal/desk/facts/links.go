package facts

import (
	"context"
	"maps"
	"slices"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/sys/git"
)

// stops returns the commits at which a link can begin or end: the base, the head, and the head's
// first parents that have all of the base in their history.
func (c *Change) stops() []string {
	byID := map[string]git.Commit{}
	onBase := map[string]bool{c.Base: true}
	for _, commit := range c.Commits {
		byID[commit.ID] = commit
		onBase[commit.ID] = c.Base == "" || slices.ContainsFunc(commit.Parents, func(id string) bool { return onBase[id] })
	}
	stops := []string{c.Head}
	tree := c.Tree
	for child := byID[c.Head]; len(child.Parents) > 0; {
		parent := byID[child.Parents[0]]
		if parent.ID == "" || !onBase[parent.ID] {
			break
		}
		// A commit that changes nothing is no link of its own.
		if parent.Tree != tree || len(child.Parents) > 1 {
			stops = append(stops, parent.ID)
			tree = parent.Tree
		}
		child = parent
	}
	stops = append(stops, c.Base)
	slices.Reverse(stops)
	return stops
}

// linker finds the links of one change. A stop is known by its index.
type linker struct {
	*gatherer
	stops []string
	// reached marks the stops to which covered links lead from the base.
	reached map[int]bool
	// likely has, for each stop, the candidates that look like a stretch from there, by the stop at which that ends.
	likely map[int]map[int][]*record.Candidate
	// placed marks the candidates that look like a stretch by themselves, and atHead those that look like one up to the head.
	placed, atHead map[string]bool
}

// findLinks walks forward from the base along whatever stretches a candidate covers. To compare each stretch with
// each candidate would be cubic, so sums say where to look. Only from a stop where that leads nowhere is all tried.
func (g *gatherer) findLinks(ctx context.Context) error {
	l := &linker{
		gatherer: g,
		stops:    g.Change.stops(),
		reached:  map[int]bool{0: true},
		likely:   map[int]map[int][]*record.Candidate{},
		placed:   map[string]bool{},
		atHead:   map[string]bool{},
	}
	last := len(l.stops) - 1
	g.points = gate.Point(last)
	walks := len(g.pool) > 0 && len(g.Steps) == 0 && last > 1 && g.Change.TooLarge == ""
	if walks {
		if err := l.findLikely(ctx); err != nil {
			return err
		}
	}
	for from := range last {
		if !l.reached[from] {
			continue
		}
		if err := l.linksFrom(ctx, from, walks); err != nil {
			return err
		}
	}
	return nil
}

// linksFrom adds the links that begin at a stop. Unless walks is set, it tries only the one to the head.
func (l *linker) linksFrom(ctx context.Context, from int, walks bool) error {
	last, likely := len(l.stops)-1, l.likely[from]
	leads := false
	for _, to := range slices.Sorted(maps.Keys(likely)) {
		if to == last {
			leads = true
			continue
		}
		covered, err := l.try(ctx, from, to, likely[to])
		if err != nil {
			return err
		}
		leads = leads || covered
	}
	// A stretch has another sum than its candidate when the new base holds a part of it already.
	for to := from + 1; to < last && walks && !leads; to++ {
		stretch, err := l.Change.Stretch(ctx, l.stops[from], l.stops[to])
		if err != nil {
			return err
		}
		if !l.fitsAny(stretch.Touched()) {
			break
		}
		if _, err := l.try(ctx, from, to, l.pool); err != nil {
			return err
		}
	}
	pool := likely[last]
	if from == 0 || !leads {
		pool = slices.DeleteFunc(slices.Clone(l.pool), l.endsEarlier)
	}
	_, err := l.try(ctx, from, last, pool)
	return err
}

// endsEarlier reports whether a candidate is a stretch of the change, and none that ends at its head.
func (l *linker) endsEarlier(c *record.Candidate) bool { return l.placed[c.ID] && !l.atHead[c.ID] }

// findLikely matches the candidates' sums with those of the stretches. The sums of successive stretches add up.
func (l *linker) findLikely(ctx context.Context) error {
	sums := newSummer(l.store)
	if l.past != nil {
		sums = l.past.summer
	}
	var upTo []Sum
	stopsAt := map[Sum][]int{}
	for i, id := range l.stops {
		stop, err := l.store.Commit(ctx, id)
		if err != nil {
			return err
		}
		sum, err := sums.Sum(ctx, l.Change.BaseTree, stop.Tree)
		if err != nil {
			return err
		}
		upTo = append(upTo, sum)
		stopsAt[sum] = append(stopsAt[sum], i)
	}
	candidates, err := l.worthSumming(ctx)
	if err != nil {
		return err
	}
	for _, c := range candidates {
		for i, span := range spansOf(c) {
			if i > 0 && l.isChained(c) {
				break
			}
			sum, err := sums.sumOf(ctx, span.Files)
			if err != nil {
				return err
			}
			for from := range l.stops {
				for _, to := range stopsAt[upTo[from]+sum] {
					if to > from {
						l.addLikely(from, to, c)
						l.placed[c.ID] = l.placed[c.ID] || i == 0
					}
				}
			}
		}
	}
	return nil
}

func (l *linker) addLikely(from, to int, c *record.Candidate) {
	l.atHead[c.ID] = l.atHead[c.ID] || to == len(l.stops)-1
	if l.likely[from] == nil {
		l.likely[from] = map[int][]*record.Candidate{}
	}
	if !slices.Contains(l.likely[from][to], c) {
		l.likely[from][to] = append(l.likely[from][to], c)
	}
}

// worthSumming returns the pool's recent candidates, and those that share a line with the change. That
// spares reading the files of all the old candidates in the history of the change's paths.
func (l *linker) worthSumming(ctx context.Context) ([]*record.Candidate, error) {
	lines, err := l.Change.Lines(ctx, false)
	if err != nil {
		return nil, err
	}
	var worth []*record.Candidate
	for i, c := range l.pool {
		recent := len(l.pool)-i <= 2*len(l.stops)
		if recent || lines.shared(c.Sketch) > 0 {
			worth = append(worth, c)
		}
	}
	return worth, nil
}

// isChained reports whether a follow-up and each link of its first part are still stretches of the change.
// What they make together then adds nothing.
func (l *linker) isChained(c *record.Candidate) bool {
	isPlaced := func(id string) bool { return l.placed[id] }
	for _, covers := range c.Follows {
		if !slices.ContainsFunc(covers, isPlaced) {
			return false
		}
	}
	return isPlaced(c.ID)
}

func (l *linker) point(stop int) gate.Point {
	switch stop {
	case 0:
		return gate.Base
	case len(l.stops) - 1:
		return gate.Head
	}
	return gate.Point(stop + 1)
}

// fitsAny reports whether some candidate touches all of the paths. If none does, no longer stretch is covered.
func (g *gatherer) fitsAny(paths []string) bool {
	return slices.ContainsFunc(g.pool, func(c *record.Candidate) bool {
		return !slices.ContainsFunc(paths, func(path string) bool { return !touchesEither(c, path) })
	})
}

// touchesEither is touches for a candidate by itself, and together with the part that it follows.
func touchesEither(c *record.Candidate, path string) bool {
	return touches(c.Span, path) || (c.FullSpan != nil && touches(*c.FullSpan, path))
}

func touches(s record.Span, path string) bool {
	_, net := fileAt(s.Files, record.Path(path))
	_, transient := fileAt(s.Transient, record.Path(path))
	return net || transient
}

// try reports whether one of the candidates covers the stretch between two stops. It adds the
// stretch as a link if one does, or if it ends at the head.
func (l *linker) try(ctx context.Context, from, to int, pool []*record.Candidate) (bool, error) {
	stretch, err := l.Change.Stretch(ctx, l.stops[from], l.stops[to])
	if err != nil {
		return false, err
	}
	if len(pool) > fewCandidates {
		stranger, err := stretch.strangers(ctx, l.store)
		if err != nil {
			return false, err
		}
		pool = slices.DeleteFunc(slices.Clone(pool), stranger)
	}
	link := gate.Link{From: l.point(from), To: l.point(to), Start: l.stops[from], Commits: from, Paths: stretch.Touched()}
	squashed := false
	for _, c := range pool {
		if err := l.coverAlone(ctx, &link, stretch, c); err != nil {
			return false, err
		}
		covers, err := l.coverSquashed(ctx, link, stretch, c)
		if err != nil {
			return false, err
		}
		squashed = squashed || covers
	}
	if len(link.Covers) > 0 || link.To == gate.Head {
		l.Facts.Links = append(l.Facts.Links, link)
	}
	covered := squashed || len(link.Covers) > 0
	l.reached[to] = l.reached[to] || covered
	return covered, nil
}

// coverAlone adds a candidate to the link's covers if it is that stretch.
func (l *linker) coverAlone(ctx context.Context, link *gate.Link, stretch *Change, c *record.Candidate) error {
	same, shown, err := compare(ctx, c.Span, stretch)
	if err != nil {
		return err
	}
	if shown && c.Proposal.Target == l.Proposal.Target {
		cover, err := l.coverBy(ctx, c)
		if err != nil {
			return err
		}
		link.Covers = append(link.Covers, cover)
		return nil
	}
	// Another target, or a file that passes through the commits, ends an approval. It must not shake off a rejection.
	if same && link.From == gate.Base && link.To == gate.Head {
		l.Facts.Alike = append(l.Facts.Alike, c.ID)
	}
	return nil
}

// coverSquashed reports whether the stretch is a follow-up together with its first part, and if so adds their links.
func (l *linker) coverSquashed(ctx context.Context, link gate.Link, stretch *Change, c *record.Candidate) (bool, error) {
	if c.FullSpan == nil {
		return false, nil
	}
	same, shown, err := compare(ctx, *c.FullSpan, stretch)
	if err != nil {
		return false, err
	}
	if same && link.From == gate.Base && link.To == gate.Head {
		l.Facts.Alike = append(l.Facts.Alike, c.ID)
	}
	if !shown || c.Proposal.Target != l.Proposal.Target || l.isChained(c) {
		return false, nil
	}
	return true, l.unsquash(ctx, link, c)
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
			link.Covers = append(link.Covers, cover)
			link.Paths = append(link.Paths, c.Touched()...)
		}
		slices.Sort(link.Paths)
		link.Paths = slices.Compact(link.Paths)
		g.Facts.Links = append(g.Facts.Links, link)
		from = link.To
	}
	return nil
}

// coverBy makes a cover of a candidate, and notes what keeps its approval from counting.
func (g *gatherer) coverBy(ctx context.Context, c *record.Candidate) (gate.Cover, error) {
	spent, err := g.isSpent(ctx, c)
	if err != nil {
		return gate.Cover{}, err
	}
	// A staged change is reviewed with its message, and its review counts for that one commit's step only.
	reworded := g.Proposal.Staged && !c.HasMessage(g.Change.Message())
	ofAStep := len(g.Steps) > 0 && c.Proposal.Staged
	return gate.Cover{Candidate: c.ID, Spent: spent, OtherMessage: reworded || ofAStep}, nil
}
