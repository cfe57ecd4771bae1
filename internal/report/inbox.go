package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"seconder/internal/coverage"
	"seconder/internal/gate"
	"seconder/internal/git"
	"seconder/internal/ledger"
	"seconder/internal/record"
)

// ItemKind says in which role the caller is wanted.
type ItemKind string

// A person must decide, the change's author must fix it or ask again, or a seat must review it.
// A notice asks for nothing.
const (
	ForPerson   ItemKind = "person"
	ForAuthor   ItemKind = "author"
	ForReviewer ItemKind = "review"
	Notice      ItemKind = "notice"
)

// Item is a change that waits for the caller, or news of one.
type Item struct {
	Kind      ItemKind      `json:"kind"`
	Candidate string        `json:"candidate"`
	PatchID   string        `json:"patch_id"`
	Branch    string        `json:"branch,omitempty"`
	Subject   string        `json:"subject"`
	Since     time.Time     `json:"since"`
	Reasons   []gate.Reason `json:"reasons"`
	// Yours is unset for a notice, and for work that a person is shown although it waits for another author.
	Yours bool `json:"yours"`
	// FailedPages are those about it that have not arrived.
	FailedPages []FailedPage `json:"failed_pages,omitempty"`
	// Packet and Next are a review's: the commands to read it and to answer it.
	*Packet
	Next []string `json:"next,omitempty"`
	// Text and Seq are a notice's.
	Text string `json:"text,omitempty"`
	Seq  int64  `json:"-"`

	Proposal record.Proposal `json:"-"`
}

func itemOf(kind ItemKind, c *record.Candidate, since time.Time) Item {
	return Item{Kind: kind, Candidate: c.ID, PatchID: c.PatchID, Branch: c.Proposal.Branch, Subject: subject(c), Since: since, Reasons: []gate.Reason{}}
}

// Inbox lists the reviews that the caller owes, the held changes that wait for it, and its notices.
// waited is the sequence number at which it began to wait, or 0.
func (r Reader) Inbox(ctx context.Context, caller record.Seat, waited int64) ([]Item, error) {
	roster, err := coverage.RosterAt(ctx, r.Book, time.Now())
	if err != nil {
		return nil, err
	}
	items := []Item{}
	if m := roster.Of(caller); m != nil {
		reviews, err := r.reviews(ctx, m)
		if items = append(items, reviews...); err != nil {
			return nil, err
		}
	}
	// Notices are read first, so that no verdict is announced without the work that it asks for.
	notices, err := r.notices(ctx, caller, roster, waited)
	if err != nil {
		return nil, err
	}
	held, err := r.held(ctx, caller)
	notices = slices.DeleteFunc(notices, func(n Item) bool {
		return caller.Kind == record.SeatAgent && slices.ContainsFunc(held, func(h Item) bool { return h.Candidate == n.Candidate })
	})
	return append(append(items, held...), notices...), err
}

// held lists held changes, oldest first. An agent sees its own work; anyone else sees all.
func (r Reader) held(ctx context.Context, caller record.Seat) ([]Item, error) {
	found, err := r.newest(ctx, recentCandidates, ledger.KindKey(&record.Candidate{}))
	if err != nil {
		return nil, err
	}
	items, seen, lines := []Item{}, map[string]bool{}, mainlines{}
	for _, c := range slices.Backward(record.All[*record.Candidate](found)) {
		if seen[c.Thread] {
			continue
		}
		seen[c.Thread] = true
		item, err := r.item(ctx, caller, c, lines)
		if err != nil {
			return nil, fmt.Errorf("decide on %s: %w", c.ID, err)
		} else if item != nil {
			items = append(items, *item)
		}
	}
	slices.Reverse(items)
	return items, nil
}

func (r Reader) item(ctx context.Context, caller record.Seat, c *record.Candidate, lines mainlines) (*Item, error) {
	records, err := r.thread(ctx, c.Thread)
	own := gate.AuthorsOf(records, c.Thread).Include(caller)
	if err != nil || (caller.Kind == record.SeatAgent && !own) {
		return nil, err
	}
	p, d, err := r.pending(ctx, c, records, lines)
	if err != nil {
		return nil, err
	}
	item := itemOf(ForAuthor, c, records[len(records)-1].Header().At)
	item.Reasons, item.Yours, item.Proposal = d.Reasons, own, p
	switch {
	case d.State != gate.Held, d.Needs == gate.NeedsReview && len(gate.Running(records, time.Now())) > 0:
		return nil, nil
	case d.Needs == gate.NeedsPerson && caller.Kind == record.SeatAgent:
		return nil, nil
	case d.Needs == gate.NeedsPerson:
		item.Kind, item.Yours = ForPerson, true
		item.FailedPages, err = r.failedPages(ctx, c.Thread)
	}
	return &item, err
}

func (r Reader) pending(ctx context.Context, c *record.Candidate, records record.Set, lines mainlines) (p record.Proposal, d gate.Decision, err error) {
	if offer := c.Proposal.Pull; offer != nil {
		if pull, err := coverage.PullOf(ctx, r.Book, offer.Number); err != nil || pull.Closed {
			return p, d, err
		}
	}
	if p, err = r.Current(ctx, c); err != nil || (p.Tip != c.Proposal.Tip && lines.has(ctx, r.Store, p.Tip, c.Head)) {
		return p, d, err
	}
	if landed, err := r.landed(ctx, c, p, records); landed || err != nil {
		return p, d, err
	}
	found, err := coverage.Gather(ctx, r.Store, r.Book, p, time.Now())
	if err != nil {
		return p, d, err
	}
	return p, found.Decide(), nil
}

// mainlines holds the latest first parents of each tip. Most candidates are among them, which
// saves a git process for each.
type mainlines map[string]map[string]bool

func (m mainlines) has(ctx context.Context, store *git.Store, tip, commit string) bool {
	if m[tip] == nil {
		m[tip] = map[string]bool{}
		for id := tip; id != "" && len(m[tip]) < 2*recentCandidates; {
			m[tip][id] = true
			at, err := store.Commit(ctx, id)
			if err != nil || len(at.Parents) == 0 {
				break
			}
			id = at.Parents[0]
		}
	}
	return m[tip][commit]
}

// Revision changes whenever the ledger does.
func (r Reader) Revision(ctx context.Context) (int64, error) {
	if r.Book == nil {
		return 0, nil
	}
	return r.Book.Head(ctx)
}

// AwaitChange returns once the ledger has left a revision, or after a while.
func (r Reader) AwaitChange(ctx context.Context, revision int64, limit time.Duration) error {
	for end := time.Now().Add(limit); time.Now().Before(end); {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(25 * time.Millisecond):
		}
		if now, err := r.Revision(ctx); err != nil || now != revision {
			return err
		}
	}
	return nil
}
