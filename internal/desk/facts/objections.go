package facts

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"seconder/internal/core/gate"
	"seconder/internal/core/objection"
	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
)

// findObjections ties to the change each objection that bears on it, from whatever branch, author or target.
func (g *gatherer) findObjections(ctx context.Context) error {
	g.Facts.Ties = map[string]objection.Tie{}
	g.Facts.Landed = map[string]bool{}
	if g.ledger == nil || g.Change.Empty() {
		return nil
	}
	text, err := g.Change.Text(ctx)
	if err != nil {
		return err
	}
	g.base = newBaseTree(ctx, g.store, g.Change.BaseTree)
	g.work = objection.NewChange(text.Files, text.Transient, g.base)
	if g.work.Origins, err = g.origins(ctx); err != nil {
		return err
	}
	if err := g.inheritIssues(ctx); err != nil {
		return err
	}
	suspects, err := g.findFiled(ctx)
	if err != nil {
		return err
	}
	running, err := g.findRunning(ctx)
	if err != nil {
		return err
	}
	for _, id := range append(suspects, running...) {
		if err := g.tie(ctx, id); err != nil {
			return err
		}
	}
	return g.base.failed
}

// origins returns where the change is being made, and where it or a link of it was submitted from. These all come from
// the ledger and not from the caller, so that a git server's hook, which knows no author or branch, finds the same.
func (g *gatherer) origins(ctx context.Context) ([]objection.Origin, error) {
	p := g.Proposal
	origins := []objection.Origin{{Owner: p.Owner, Branch: p.Branch, Issue: p.Issue}}
	for _, id := range g.Facts.Covering() {
		c, err := g.candidate(ctx, id)
		if err != nil {
			return nil, err
		}
		origins = append(origins, objection.OriginOf(c))
	}
	return origins, nil
}

// inheritIssues gives the change the issue of each candidate that it contains, since --issue is seldom
// given again after an amend.
func (g *gatherer) inheritIssues(ctx context.Context) error {
	const recent = 8
	lines, err := g.Change.Lines(ctx, false)
	if err != nil {
		return err
	}
	for i, c := range g.pool {
		if c.Proposal.Issue == "" || (len(g.pool)-i > recent && lines.shared(c.Sketch) == 0) {
			continue
		}
		contained, err := g.contains(ctx, c)
		if err != nil {
			return err
		}
		if contained {
			g.work.Origins = append(g.work.Origins, objection.Origin{Issue: c.Proposal.Issue})
		}
	}
	return nil
}

// contains reports whether the change has one of a candidate's edits.
func (g *gatherer) contains(ctx context.Context, c *record.Candidate) (bool, error) {
	edits, err := g.editsOf(ctx, c.ID)
	if err != nil {
		return false, err
	}
	return len(objection.Objection{Edits: *edits}.On(g.work)) > 0, nil
}

// findFiled returns the candidates whose objections are near enough to the change to be worth reading.
func (g *gatherer) findFiled(ctx context.Context) ([]string, error) {
	var under []ledger.Key
	for _, key := range g.work.Keys() {
		under = append(under, ledger.Key(key))
	}
	g.Guard.Keys = append(g.Guard.Keys, under...)
	// An upgrade files old objections late, so the ledger's past needs these records from its present.
	found, err := g.ledger.Find(ctx, everything, under...)
	if err != nil {
		return nil, err
	}
	filed := record.All[*record.Objection](found)
	for _, o := range filed {
		if o.Edits != nil {
			g.edits[o.Candidate] = o.Edits
		}
	}
	var suspects []string
	for _, o := range filed {
		edits := g.edits[o.Candidate]
		if edits == nil || g.isNear(o, *edits) {
			suspects = append(suspects, o.Candidate)
		}
	}
	return suspects, nil
}

// isNear reports whether the change is close to an objection's edits, or has the quote of one of its findings.
func (g *gatherer) isNear(o *record.Objection, edits record.Edits) bool {
	raised := objection.Objection{Edits: edits}
	if c := g.known[o.Candidate]; c != nil {
		raised.Origins = []objection.Origin{objection.OriginOf(c)}
	}
	quoted := func(f record.Finding) bool { return len(raised.Quoted(f, g.work)) > 0 }
	return raised.Near(g.work) || slices.ContainsFunc(o.Findings, quoted)
}

// findRunning returns the candidates with the change's files or lines whose reviews are still running. An audit has none,
// since nothing shows at what moment a landing was pushed.
func (g *gatherer) findRunning(ctx context.Context) ([]string, error) {
	const recent = 200
	if g.past != nil {
		return nil, nil
	}
	under := keys.AssignedPaths(g.touched)
	for _, c := range g.pool {
		if !g.sharesFile(c) {
			under = append(under, keys.Assigned(c.ID))
		}
	}
	g.read = append(g.read, under...)
	found, err := g.ledger.Newest(ctx, g.Guard.After, recent, under...)
	if err != nil {
		return nil, err
	}
	var ends []ledger.Key
	for _, r := range found {
		ends = append(ends, keys.Closed(r.Header().ID))
	}
	closed, err := g.find(ctx, ends...)
	if err != nil {
		return nil, err
	}
	var candidates []string
	for _, a := range record.OpenAssignments(append(found, closed...)) {
		candidates = append(candidates, a.Candidate)
	}
	return candidates, nil
}

// tieThreads ties the rest of the change's own threads. That finds their authors, and a risk that calls a
// person only under a policy that is newer than its review.
func (g *gatherer) tieThreads(ctx context.Context) error {
	if g.work == nil {
		return nil
	}
	covering := g.Facts.Covering()
	authors := gate.AuthorsOf(g.Facts.Records, func(c *record.Candidate) bool { return slices.Contains(covering, c.ID) })
	var wanted []string
	for _, r := range g.Facts.Records {
		switch r := r.(type) {
		case *record.Candidate:
			if !authors.Cover(gate.AuthorsOf(record.Set{r}, func(*record.Candidate) bool { return true })) {
				wanted = append(wanted, r.ID)
			}
		case *record.Submission:
			wanted = append(wanted, r.Candidate)
		case *record.Review:
			if objection.Raises(r, g.Rules.CallsPerson) {
				wanted = append(wanted, r.Candidate)
			}
		case *record.Exception:
			if r.Kind == record.Hold {
				wanted = append(wanted, r.Candidates()...)
			}
		}
	}
	for _, a := range record.OpenAssignments(g.Facts.Records) {
		wanted = append(wanted, a.Candidate)
	}
	for _, id := range wanted {
		if err := g.tie(ctx, id); err != nil {
			return err
		}
	}
	return g.base.failed
}

// Bearing returns the candidates whose objections bear on the change, if they have any.
func (c *Case) Bearing() []string {
	var ids []string
	for _, candidate := range record.All[*record.Candidate](c.Facts.Records) {
		if len(c.Facts.Ties[candidate.ID]) > 0 || c.quoted[candidate.ID] {
			ids = append(ids, candidate.ID)
		}
	}
	return ids
}

// addObjections adds to the facts what was said of each candidate that bears on the change, and what answered it.
// The rest of another thread is other work, and stays out.
func (g *gatherer) addObjections(ctx context.Context) error {
	var added record.Set
	var settling []ledger.Key
	for _, id := range slices.Sorted(maps.Keys(g.answers)) {
		if len(g.Facts.Ties[id]) == 0 && !g.quoted[id] {
			continue
		}
		c := g.known[id]
		about := recordsAbout(c, inOrder(g.loaded[c.Thread], g.answers[id]))
		for _, r := range record.All[*record.Review](about) {
			for _, f := range objection.Blocking(r) {
				settling = append(settling, keys.Settles(f.ID))
			}
		}
		added = append(added, about...)
		g.Guard.Keys = append(g.Guard.Keys, keys.Thread(c.Thread), keys.Objections(id))
	}
	g.Guard.Keys = append(g.Guard.Keys, settling...)
	settlements, err := g.find(ctx, settling...)
	if err != nil {
		return err
	}
	g.Facts.Records = inOrder(g.Facts.Records, added, settlements)
	return nil
}

// recordsAbout picks a candidate's own records, and those that answer its objections.
func recordsAbout(c *record.Candidate, records record.Set) record.Set {
	// own holds the ids of its assignments and findings, which other records name.
	own := map[string]bool{}
	return slices.DeleteFunc(records, func(r record.Record) bool {
		switch r := r.(type) {
		case *record.Candidate:
			return r.ID != c.ID
		case *record.Submission:
			return r.Candidate != c.ID
		case *record.Assignment:
			own[r.ID] = r.Candidate == c.ID
			return !own[r.ID]
		case *record.Claim:
			return !own[r.Assignment]
		case *record.Close:
			return !own[r.Assignment]
		case *record.Review:
			for _, f := range r.Findings {
				own[f.ID] = own[f.ID] || r.Candidate == c.ID
			}
			settles := slices.ContainsFunc(r.Settled, func(s record.Settlement) bool { return own[s.Finding] })
			return r.Candidate != c.ID && !settles
		case *record.Disposal:
			return !own[r.Finding]
		case *record.Exception:
			return !r.Showed(c) || (r.Kind == record.Hold && !slices.Contains(r.Candidates(), c.ID))
		}
		return true
	})
}

// inOrder returns the records of all the sets, oldest first, and each once.
func inOrder(sets ...record.Set) record.Set {
	all := slices.Concat(sets...)
	slices.SortFunc(all, func(a, b record.Record) int { return cmp.Compare(a.Header().Seq, b.Header().Seq) })
	return slices.CompactFunc(all, func(a, b record.Record) bool { return a.Header().Seq == b.Header().Seq })
}
