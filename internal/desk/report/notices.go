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
func (r Reader) notices(ctx context.Context, caller record.Caller, seats roster.Roster, waited int64) (items []Item, err error) {
	id, lead := caller.ID(), seats.Leads(caller)
	joined := time.Now().Add(-noticeAge)
	if m := seats.Of(caller); m != nil {
		if id = m.ID; lead && m.Joined.After(joined) {
			joined = m.Joined
		}
	}
	under := []ledger.Key{keys.Announced}
	if lead || waited > 0 {
		under = append(under, ledger.KindKey(&record.Review{}))
	} else if !caller.IsPerson() {
		return nil, nil
	}
	presence, err := roster.PresenceOf(ctx, r.Ledger, id)
	if err != nil {
		return nil, err
	}
	found, err := r.Ledger.Latest(ctx, recentNotices, under...)
	for _, rec := range found {
		candidate, text, all := notice(rec, caller, lead)
		meta := rec.Header()
		if text == "" || meta.Seq <= presence.Read || meta.At.Before(joined) || (!all && (waited == 0 || meta.Seq <= waited)) {
			continue
		}
		stored, err := r.Ledger.Latest(ctx, 8, ledger.IDKey(candidate))
		c := record.Last[*record.Candidate](stored)
		if c == nil {
			return nil, cmp.Or(err, fmt.Errorf("the ledger has lost candidate %s; run seconder doctor", candidate))
		}
		if records, err := r.thread(ctx, c.Thread); err != nil {
			return nil, err
		} else if all || gate.ThreadAuthors(records, c.Thread).Include(caller) {
			item := itemOf(Notice, c, meta.At)
			item.Text, item.Seq = text, meta.Seq
			items = append(items, item)
		}
	}
	return items, err
}

// notice words a record for the caller, or gives no text. all is set when the caller hears of anyone's work.
func notice(rec record.Record, caller record.Caller, lead bool) (candidate, text string, all bool) {
	switch r := rec.(type) {
	case *record.Exception:
		if !caller.Is(r.By) {
			return r.Candidate, fmt.Sprintf("the lead %s waived review: %s", r.By, r.Reason), lead || caller.IsPerson()
		}
	case *record.Review:
		if r.Outcome.IsVerdict() && !r.Provisional && (r.Seat == nil || !caller.Is(*r.Seat)) {
			return r.Candidate, fmt.Sprintf("%s gave the verdict %s, risk %s", r.Reviewer, r.Outcome, cmp.Or(r.Risk, "unknown")), lead
		}
	}
	return "", "", false
}
