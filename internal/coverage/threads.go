package coverage

import (
	"cmp"
	"context"
	"slices"

	"seconder/internal/git"
	"seconder/internal/patch"
	"seconder/internal/record"
	"seconder/internal/review"
)

// continues reports whether the change is more of the candidate's piece of work. from lists where the change is being made.
func (g *gatherer) continues(c *record.Candidate, from []record.Proposal) bool {
	// A merge can bring a submitted commit in where no link begins.
	if !g.Proposal.Staged && slices.ContainsFunc(g.Change.Commits, func(commit git.Commit) bool { return commit.ID == c.Head }) {
		return true
	}
	sharesPath := slices.ContainsFunc(g.touched, func(path string) bool { return touchesEither(c, path) })
	named := func(ours, theirs string) bool { return ours != "" && ours == theirs }
	// Attempts at one commit on a detached HEAD have only their parent in common.
	retried := g.Proposal.Staged && c.Proposal.Staged && g.Proposal.Branch+c.Proposal.Branch == "" && c.Base == g.Change.Base
	samePlace := func(p record.Proposal) bool {
		return (p.Owner == c.Proposal.Owner && named(p.Branch, c.Proposal.Branch)) || named(p.Issue, c.Proposal.Issue)
	}
	if sharesPath && ((retried && g.Proposal.Owner == c.Proposal.Owner) || slices.ContainsFunc(from, samePlace)) {
		return true
	}
	// A line or two, such as "return nil", can turn up in any large change.
	telling := sharesPath || len(c.Sketch) > 2 || len(g.lines) <= 2*len(c.Sketch)
	return telling && g.lines.HasMostOf(c.Sketch)
}

// keepsFinding reports whether the change adds, to the same file, code that blocked the candidate.
// That ties it to the thread when the branch is renamed and all else is rewritten.
func (g *gatherer) keepsFinding(ctx context.Context, c *record.Candidate) (bool, error) {
	// A sketch that is not full has every line, which spares reading most threads.
	if len(c.Sketch) < sketchSize && g.lines.shared(c.Sketch) == 0 {
		return false, nil
	}
	records, err := g.thread(ctx, c.Thread)
	if err != nil {
		return false, err
	}
	text, err := g.Change.Text(ctx)
	if err != nil {
		return false, err
	}
	for _, r := range record.All[*record.Review](records) {
		for _, f := range r.Findings {
			if r.Candidate != c.ID || f.Severity != record.Blocking || f.Place != record.InAdded {
				continue
			}
			i := slices.IndexFunc(text.Files, func(file patch.File) bool { return file.Path == f.File })
			if i >= 0 && review.Occurs(f, &review.Sources{Files: text.Files[i : i+1]}) {
				return true, nil
			}
		}
	}
	return false, nil
}

// origins returns the proposal, and those under which the change was submitted from a clone elsewhere. A git server's
// hook knows nothing of the author's branch, and must see the threads that the author does.
func (g *gatherer) origins(ctx context.Context, covering []string) ([]record.Proposal, error) {
	from := []record.Proposal{g.Proposal}
	for _, id := range covering {
		c, err := g.candidate(ctx, id)
		if err != nil {
			return nil, err
		} else if c.Proposal.Owner == "" {
			continue
		}
		if landed, err := g.hasLanded(ctx, c); err != nil {
			return nil, err
		} else if !landed {
			from = append(from, c.Proposal)
		}
	}
	return from, nil
}

// covering returns the candidates that are the change, or a link of it.
func (c *Case) covering() []string {
	ids := slices.Clone(c.Facts.Alike)
	for _, link := range c.Facts.Links {
		for _, cover := range link.Covers {
			ids = append(ids, cover.Candidate)
		}
	}
	return ids
}

// findThreads loads the open threads that the change continues, and those of any covering candidate.
func (g *gatherer) findThreads(ctx context.Context) error {
	covering := g.covering()
	from, err := g.origins(ctx, covering)
	if err != nil {
		return err
	}
	var related []*record.Candidate
	for _, c := range g.pool {
		if g.continues(c, from) {
			related = append(related, c)
		} else if kept, err := g.keepsFinding(ctx, c); err != nil {
			return err
		} else if kept {
			related = append(related, c)
		}
	}
	for _, id := range covering {
		c, err := g.candidate(ctx, id)
		if err != nil {
			return err
		}
		related = append(related, c)
	}
	slices.SortFunc(related, func(a, b *record.Candidate) int { return cmp.Compare(a.Seq, b.Seq) })
	for _, c := range related {
		records, err := g.thread(ctx, c.Thread)
		if err != nil {
			return err
		}
		ended, err := g.hasEnded(ctx, c, record.All[*record.Candidate](records))
		if err != nil {
			return err
		}
		if !ended {
			g.Thread = c.Thread
		}
		if (!ended || slices.Contains(covering, c.ID)) && !slices.Contains(g.Threads, c.Thread) {
			g.Threads, g.Facts.Records = append(g.Threads, c.Thread), append(g.Facts.Records, records...)
			g.Guard.Keys = append(g.Guard.Keys, ThreadKey(c.Thread))
		}
	}
	if g.book != nil {
		pause, err := g.book.Newest(ctx, g.Guard.After, 1, PauseKey)
		if err != nil {
			return err
		}
		g.Facts.Records = append(g.Facts.Records, pause...)
	}
	slices.SortFunc(g.Facts.Records, func(a, b record.Record) int { return cmp.Compare(a.Header().Seq, b.Header().Seq) })
	g.Facts.Records = slices.CompactFunc(g.Facts.Records, func(a, b record.Record) bool { return a.Header().Seq == b.Header().Seq })
	g.dropLaterCommits()
	return nil
}

// hasEnded reports whether c's thread has landed. It has not if only a part of c did, and the change goes on with the rest.
func (g *gatherer) hasEnded(ctx context.Context, c *record.Candidate, thread []*record.Candidate) (bool, error) {
	last := c
	if len(thread) > 0 {
		last = thread[len(thread)-1]
	}
	if landed, err := g.hasLanded(ctx, last); !landed || err != nil || last.ID == c.ID {
		return landed, err
	}
	if landed, err := g.hasLanded(ctx, c); landed || err != nil {
		return landed, err
	}
	if last.Head != c.Head {
		// A rewrite of the target can take pruned commits away. In doubt the thread goes on.
		for _, id := range []string{last.Head, c.Head} {
			if present, err := g.store.Has(ctx, id); !present {
				return false, err
			}
		}
		if prefix, err := g.store.IsAncestor(ctx, last.Head, c.Head); prefix || err != nil {
			return false, err
		}
	}
	rest := slices.DeleteFunc(c.Touched(), func(path string) bool { return !touches(g.Change.Span, path) })
	for _, other := range slices.Backward(thread) {
		if len(rest) == 0 {
			break
		}
		landed, err := g.hasLanded(ctx, other)
		if err != nil {
			return false, err
		}
		rest = slices.DeleteFunc(rest, func(path string) bool { return landed && touchesEither(other, path) })
	}
	return len(rest) == 0, nil
}

// checkQuotes finds the findings that are repaired, and what has changed since each approval.
func (g *gatherer) checkQuotes(ctx context.Context) (failed error) {
	sources, err := g.Change.Sources(ctx, g.Change.Message(), &failed)
	if err != nil {
		return err
	}
	g.Facts.Gone, g.Facts.Since = map[string]bool{}, map[string][]string{}
	same := g.Facts.Same()
	for _, r := range record.All[*record.Review](g.Facts.Records) {
		c := g.Candidate(r.Candidate)
		if c == nil {
			continue
		}
		g.Facts.Since[c.ID] = differences(c.Whole(), g.Change.Span)
		for _, f := range r.Findings {
			// The same change cannot have repaired anything but its message, or what only passed through it.
			unchanged := slices.Contains(same, c.ID) && f.Place != record.InMessage && f.Place != record.InHistory
			g.Facts.Gone[f.ID] = !unchanged && !review.Occurs(f, sources) && !g.occursInFollowup(ctx, f, c)
		}
	}
	return failed
}

// occursInFollowup looks for a quote of lines that a follow-up took out of its own first part,
// which the whole change never shows. In doubt it occurs.
func (g *gatherer) occursInFollowup(ctx context.Context, f record.Finding, c *record.Candidate) bool {
	if c.Onto == nil || (f.Place != record.InRemoved && f.Place != record.InPatch) || !touches(g.Change.Span, f.File) {
		return false
	}
	text, err := g.store.PatchOf(ctx, c.BaseTree, g.Change.Tree, f.File)
	if err != nil {
		return true
	}
	files, err := patch.Split(text)
	return err != nil || review.Occurs(f, &review.Sources{Files: files})
}

// differences returns the paths that two changes leave in different states.
func differences(a, b record.Span) []string {
	var paths []string
	for _, f := range slices.Concat(a.Files, b.Files) {
		ours, inA := fileAt(a.Files, f.Path)
		theirs, inB := fileAt(b.Files, f.Path)
		if inA != inB || ours.New != theirs.New {
			paths = append(paths, string(f.Path))
		}
	}
	for _, f := range b.Passing {
		if !slices.Contains(a.Passing, f) {
			paths = append(paths, string(f.Path))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
