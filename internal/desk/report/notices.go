package report

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/desk/roster"
	"seconder/internal/sys/ledger"
)

// Notices are kept to the latest few of the last week.
const (
	recentNotices = 50
	noticeAge     = 7 * 24 * time.Hour
)

// notices tells leads of verdicts, and leads and people of leads' waivers, once each. An author hears of
// both on its own work, when they come after the sequence number at which it began to wait.
func (r Reader) notices(ctx context.Context, caller record.Caller, seats roster.Roster, waited int64) ([]Item, error) {
	lead := seats.Leads(caller)
	under := []ledger.Key{keys.Announced}
	if lead || waited > 0 {
		under = append(under, ledger.KindKey(&record.Review{}))
	} else if !caller.IsPerson() {
		return nil, nil
	}
	id := caller.ID()
	oldest := time.Now().Add(-noticeAge)
	if m := seats.Of(caller); m != nil {
		id = m.ID
		if lead && m.Joined.After(oldest) {
			oldest = m.Joined
		}
	}
	presence, err := roster.PresenceOf(ctx, r.Ledger, id)
	if err != nil {
		return nil, err
	}
	found, err := r.Ledger.Latest(ctx, recentNotices, under...)
	if err != nil {
		return nil, err
	}
	var items []Item
	for _, rec := range found {
		n := newsOf(rec, caller, lead)
		meta := rec.Header()
		unread := meta.Seq > presence.Read && !meta.At.Before(oldest)
		awaited := waited != 0 && meta.Seq > waited
		if n.text == "" || !unread || (!n.ofAnyone && !awaited) {
			continue
		}
		c, err := r.candidate(ctx, n.candidate)
		if err != nil {
			return nil, err
		}
		records, err := r.thread(ctx, c.Thread)
		if err != nil {
			return nil, err
		}
		if n.ofAnyone || gate.ThreadAuthors(records, c.Thread).Include(caller) {
			item := itemOf(Notice, c, meta.At)
			item.Text = n.text
			item.Seq = meta.Seq
			items = append(items, item)
		}
	}
	return items, nil
}

// candidate returns a candidate that another record names, so the ledger must have it.
func (r Reader) candidate(ctx context.Context, id string) (*record.Candidate, error) {
	stored, err := r.Ledger.Latest(ctx, 8, ledger.IDKey(id))
	if err != nil {
		return nil, err
	}
	c := record.Last[*record.Candidate](stored)
	if c == nil {
		return nil, errLost(id)
	}
	return c, nil
}

// news is what a record tells a caller. Without a text, it tells nothing.
type news struct {
	candidate, text string
	// ofAnyone is set when the caller hears of it whoever wrote the change.
	ofAnyone bool
}

func newsOf(rec record.Record, caller record.Caller, lead bool) news {
	switch r := rec.(type) {
	case *record.Exception:
		if !caller.Is(r.By) {
			text := fmt.Sprintf("the lead %s waived review: %s", r.By, r.Reason)
			return news{candidate: r.Candidate, text: text, ofAnyone: lead || caller.IsPerson()}
		}
	case *record.Review:
		if r.Outcome.IsVerdict() && !r.Provisional && (r.Seat == nil || !caller.Is(*r.Seat)) {
			text := fmt.Sprintf("%s gave the verdict %s, risk %s", r.Reviewer, r.Outcome, cmp.Or(r.Risk, "unknown"))
			return news{candidate: r.Candidate, text: text, ofAnyone: lead}
		}
	}
	return news{}
}
