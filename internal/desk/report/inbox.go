package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/roster"
	"seconder/internal/sys/ledger"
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
	// FailedPages are the pages about it that have not arrived.
	FailedPages []FailedPage `json:"failed_pages,omitempty"`
	// Packet and Next are set for a review. Next has the commands to read it and to answer it.
	*Packet
	Next []string `json:"next,omitempty"`
	// Text and Seq are set for a notice.
	Text string `json:"text,omitempty"`
	Seq  int64  `json:"-"`

	Proposal record.Proposal `json:"-"`
}

func itemOf(kind ItemKind, c *record.Candidate, since time.Time) Item {
	return Item{
		Kind: kind, Candidate: c.ID, PatchID: c.PatchID, Branch: c.Proposal.Branch,
		Subject: Subject(c), Since: since, Reasons: []gate.Reason{},
	}
}

// Inbox lists the reviews that the caller owes, the held changes that wait for it, and its notices.
// waited is the sequence number at which it began to wait, or 0.
func (r Reader) Inbox(ctx context.Context, caller record.Caller, waited int64) ([]Item, error) {
	seats, err := roster.Read(ctx, r.Ledger, time.Now())
	if err != nil {
		return nil, err
	}
	items := []Item{}
	if m := seats.Of(caller); m != nil {
		reviews, err := r.reviews(ctx, m)
		if err != nil {
			return nil, err
		}
		items = append(items, reviews...)
	}
	// Notices are read first, so that no verdict is announced without the work that it asks for.
	notices, err := r.notices(ctx, caller, seats, waited)
	if err != nil {
		return nil, err
	}
	held, err := r.held(ctx, caller)
	if err != nil {
		return append(items, notices...), err
	}
	// An agent needs no notice of a verdict whose change is listed as its work.
	notices = slices.DeleteFunc(notices, func(n Item) bool {
		listed := slices.ContainsFunc(held, func(h Item) bool { return h.Candidate == n.Candidate })
		return caller.Kind == record.CallerAgent && listed
	})
	return append(append(items, held...), notices...), nil
}

// held lists held changes, oldest first. An agent sees its own work; anyone else sees all.
func (r Reader) held(ctx context.Context, caller record.Caller) ([]Item, error) {
	if r.Ledger == nil {
		return nil, nil
	}
	var open backlog
	if err := open.update(ctx, r); err != nil {
		return nil, err
	}
	items := []Item{}
	for _, latest := range open.Open {
		item, err := r.item(ctx, caller, latest, open.Mark)
		if err != nil {
			return nil, fmt.Errorf("decide on %s: %w", latest.ID, err)
		}
		if item != nil {
			items = append(items, *item)
		}
	}
	return items, nil
}

// item returns what a thread asks of the caller, or nil.
func (r Reader) item(ctx context.Context, caller record.Caller, latest waiting, mark ledger.Position) (*Item, error) {
	t, err := r.readThread(ctx, latest, mark)
	if err != nil {
		return nil, err
	}
	own := gate.ThreadAuthors(t.records, latest.Thread).Include(caller)
	if caller.Kind == record.CallerAgent && !own {
		return nil, nil
	}
	if err := t.gather(ctx, r); err != nil {
		return nil, err
	}
	if t.facts == nil {
		return nil, nil
	}
	d := t.facts.Decide(time.Now())
	item := itemOf(ForAuthor, t.candidate, t.since())
	item.Reasons = d.Reasons
	item.Yours = own
	item.Proposal = t.proposal
	switch {
	case d.State != gate.Held, d.Needs == gate.NeedsReview && len(gate.Running(t.records, time.Now())) > 0:
		return nil, nil
	case d.Needs == gate.NeedsPerson && caller.Kind == record.CallerAgent:
		return nil, nil
	case d.Needs == gate.NeedsPerson:
		item.Kind = ForPerson
		item.Yours = true
		item.FailedPages, err = r.failedPages(ctx, latest.Thread)
	}
	return &item, err
}
