// Package report reads the ledger for people and their scripts. It has no rule of its own, and records nothing.
package report

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
)

// Reader reports on one project. A nil Ledger is an empty one.
type Reader struct {
	Store  *git.Store
	Ledger *ledger.Ledger
	// Current returns a candidate's proposal with the tips as they stand now.
	Current func(context.Context, *record.Candidate) (record.Proposal, error)
}

// Reaim returns a candidate's proposal with the tips that aim gives it.
func Reaim(c *record.Candidate, aim func(*record.Proposal) error) (record.Proposal, error) {
	p := c.Proposal
	p.Whole = false
	if err := aim(&p); err != nil {
		return p, err
	}
	if p.Rewrite == nil {
		return p, nil
	}
	// A rewrite is of one tip. Once the branch has moved on from that, it is an ordinary change.
	if p.Tip == p.Rewrite.Replaces || p.Tip == c.Proposal.Tip {
		return c.Proposal, nil
	}
	p.Rewrite = nil
	return p, nil
}

func (r Reader) thread(ctx context.Context, id string) (record.Set, error) {
	head, err := r.Ledger.Head(ctx)
	if err != nil {
		return nil, err
	}
	return r.Ledger.Find(ctx, head, keys.Thread(id))
}

// Revision changes whenever the ledger does.
func (r Reader) Revision(ctx context.Context) (int64, error) {
	if r.Ledger == nil {
		return 0, nil
	}
	return r.Ledger.Head(ctx)
}

// AwaitChange returns once the ledger has left a revision, or after a while.
func (r Reader) AwaitChange(ctx context.Context, revision int64, limit time.Duration) error {
	for end := time.Now().Add(limit); time.Now().Before(end); {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(25 * time.Millisecond):
		}
		now, err := r.Revision(ctx)
		if err != nil {
			return err
		}
		if now != revision {
			return nil
		}
	}
	return nil
}

// Subject is the line by which people know a candidate.
func Subject(c *record.Candidate) string {
	line, _, _ := strings.Cut(strings.TrimSpace(cmp.Or(c.Message, c.Proposal.Summary)), "\n")
	if line == "" && c.Proposal.Rewrite != nil {
		return "rewrite of " + record.ShortRef(c.Proposal.Target)
	}
	return line
}

// ChangePath is where a site shows a candidate. Messages that were sent long ago link to it.
func ChangePath(project, candidate string) string {
	return "/ui/" + url.PathEscape(project) + "/changes/" + candidate
}

// authorsOf names each author of the candidate's thread once.
func authorsOf(c *record.Candidate, records record.Set) []string {
	var names []string
	for _, author := range gate.ThreadAuthors(append(slices.Clip(records), c), c.Thread).Seats {
		if !slices.Contains(names, author.String()) {
			names = append(names, author.String())
		}
	}
	return names
}

func errLost(candidate string) error {
	return fmt.Errorf("the ledger has lost candidate %s; run seconder doctor", candidate)
}
