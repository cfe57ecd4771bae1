package facts

import (
	"context"
	"slices"

	"seconder/internal/core/gate"
	"seconder/internal/core/objection"
	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/core/review"
)

// checkQuotes finds the findings that are repaired, and what has changed since each approval.
func (g *gatherer) checkQuotes(ctx context.Context) error {
	var failed error
	sources, err := g.Change.Sources(ctx, g.Change.Message(), &failed)
	if err != nil {
		return err
	}
	g.Facts.Gone = map[string]bool{}
	g.Facts.Since = map[string][]string{}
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
	if c.FullSpan == nil || (f.Place != record.InRemoved && f.Place != record.InPatch) || !touches(g.Change.Span, f.File) {
		return false
	}
	text, err := g.store.PatchOf(ctx, c.BaseTree, g.Change.Tree, f.File)
	if err != nil {
		return true
	}
	files, err := patch.Split(text)
	if err != nil {
		return true
	}
	return review.Occurs(f, &review.Sources{Files: files})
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
	for _, f := range b.Transient {
		if !slices.Contains(a.Transient, f) {
			paths = append(paths, string(f.Path))
		}
	}
	for _, path := range unshownFleeting(a, b) {
		if !slices.Contains(paths, path) {
			paths = append(paths, path+" (in lines that one commit adds and a later one removes)")
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// checkFixes finds the settlements whose fix the change leaves out, as a first commit may.
func (g *gatherer) checkFixes(ctx context.Context) error {
	reviews, covering := record.All[*record.Review](g.Facts.Records), g.Facts.Covering()
	for i, settling := range reviews {
		if len(settling.Settled) == 0 || g.work == nil || slices.Contains(covering, settling.Candidate) {
			continue
		}
		for _, raising := range reviews[:i] {
			if len(objection.Blocking(raising)) == 0 {
				continue
			}
			raised, err := g.editsOf(ctx, raising.Candidate)
			if err != nil {
				return err
			}
			settled, err := g.editsOf(ctx, settling.Candidate)
			if err != nil {
				return err
			}
			if !g.work.HasFix(*raised, *settled) {
				g.Facts.Lacks = append(g.Facts.Lacks, gate.Fix{Raised: raising.Candidate, Settled: settling.Candidate})
			}
		}
	}
	if g.base == nil {
		return nil
	}
	return g.base.failed
}
