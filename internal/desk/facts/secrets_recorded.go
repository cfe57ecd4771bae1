package facts

import (
	"context"
	"slices"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/ledger"
)

// findSecrets reads what earlier scans found. It scans nothing itself, so that a decision stays quick.
func (g *gatherer) findSecrets(ctx context.Context) error {
	// A commit that is judged by itself is scanned as part of the whole.
	if g.ledger == nil || g.past != nil || g.Proposal.Committed {
		return nil
	}
	var heads []string
	var scanKeys []ledger.Key
	for _, commit := range g.Change.Commits {
		heads = append(heads, commit.ID)
		scanKeys = append(scanKeys, keys.Scan(commit.ID))
	}
	g.read = append(g.read, scanKeys...)
	g.read = append(g.read, keys.FalseHits)
	found, err := g.find(ctx, scanKeys...)
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return nil
	}
	acts, err := g.find(ctx, keys.FalseHits)
	if err != nil {
		return err
	}
	g.Facts.Secrets = gate.Secrets{
		Scan:    lastScan(record.All[*record.Scan](found), heads),
		Cleared: record.All[*record.Exception](acts),
	}
	return nil
}

// lastScan returns the newest scan of the last of some commits that has one. So a further commit does
// not hide a secret below it.
func lastScan(scans []*record.Scan, heads []string) *record.Scan {
	var last *record.Scan
	for _, scan := range scans {
		if last == nil || slices.Index(heads, scan.Head) >= slices.Index(heads, last.Head) {
			last = scan
		}
	}
	head := heads[len(heads)-1]
	if last == nil || last.Head == head {
		return last
	}
	// What was said about an earlier head, or is in a commit that has landed since, is no part of this change.
	below := *last
	below.Head = head
	below.Hits = slices.DeleteFunc(slices.Clone(below.Hits), func(hit record.Hit) bool { return !slices.Contains(heads, hit.Commit) })
	return &below
}
