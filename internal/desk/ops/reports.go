package ops

import (
	"context"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/audit"
	"seconder/internal/desk/report"
	"seconder/internal/desk/stats"
)

// Show judges the candidate against where its target stands now.
var Show = declare(Op[ID, report.Shown]{
	Route: Route{Name: "show", Summary: "Describe a candidate with its thread",
		May: readers, Needs: Objects},
	Handle: func(ctx context.Context, s Session, in ID) (report.Shown, error) {
		c, err := s.Desk.Candidate(ctx, in.ID)
		if err != nil {
			return report.Shown{}, err
		}
		return s.Reports.Show(ctx, c)
	},
})

// ShowChange is Show for a proposal.
var ShowChange = declare(Op[record.Proposal, report.Shown]{
	Route: Route{Name: "show-change", Summary: "Describe a change, submitted or not",
		May: readers, Needs: Objects},
	Changes: itself,
	Handle: func(ctx context.Context, s Session, in record.Proposal) (report.Shown, error) {
		return s.Reports.ShowChange(ctx, in)
	},
})

// Evidence includes the prompts and the replies.
var Evidence = declare(Op[ID, report.Evidence]{
	Route: Route{Name: "evidence", Summary: "Read the whole record of a candidate",
		May: readers, Needs: Objects},
	Handle: func(ctx context.Context, s Session, in ID) (report.Evidence, error) {
		c, err := s.Desk.Candidate(ctx, in.ID)
		if err != nil {
			return report.Evidence{}, err
		}
		return s.Reports.Evidence(ctx, c)
	},
})

// Patch gives bytes, since a patch need not be UTF-8.
var Patch = declare(Op[ID, []byte]{
	Route: Route{Name: "patch", Summary: "Read a candidate's patch, byte for byte",
		May: readers, Needs: Objects},
	Handle: func(ctx context.Context, s Session, in ID) ([]byte, error) {
		c, err := s.Desk.Candidate(ctx, in.ID)
		if err != nil {
			return nil, err
		}
		patch, err := s.Reports.StoredPatch(ctx, c)
		return []byte(patch), err
	},
})

// Handed is a candidate as a standing reviewer gets it.
type Handed struct {
	Packet   *report.Packet `json:"packet"`
	Decision gate.Decision  `json:"decision"`
}

// Packet is what a seat reads before its verdict.
var Packet = declare(Op[ID, Handed]{
	Route: Route{Name: "packet", Summary: "Read a candidate as a reviewer gets it",
		May: readers, Needs: Objects},
	Handle: func(ctx context.Context, s Session, in ID) (Handed, error) {
		c, err := s.Desk.Candidate(ctx, in.ID)
		if err != nil {
			return Handed{}, err
		}
		packet, decision, err := s.Reports.Packet(ctx, c)
		return Handed{Packet: packet, Decision: decision}, err
	},
})

// ExcerptRequest is a finding in a candidate.
type ExcerptRequest struct {
	Candidate string         `json:"candidate"`
	Finding   record.Finding `json:"finding"`
}

// Excerpt gives no lines where the code cannot be shown.
var Excerpt = declare(Op[ExcerptRequest, []report.Line]{
	Route: Route{Name: "excerpt", Summary: "Read the code around a finding",
		May: readers, Needs: Objects},
	Handle: func(ctx context.Context, s Session, in ExcerptRequest) ([]report.Line, error) {
		return s.Reports.Excerpt(ctx, in.Candidate, in.Finding), nil
	},
})

// Latest gives nil when there is none.
var Latest = declare(Op[report.Search, *record.Candidate]{
	Route: Route{Name: "latest", Summary: "Find the caller's newest candidate from a branch",
		May: readers},
	Handle: func(ctx context.Context, s Session, in report.Search) (*record.Candidate, error) {
		return s.Reports.Latest(ctx, in)
	},
})

// Past reads history, which admits nothing.
var Past = declare(Op[ID, *report.Past]{
	Route: Route{Name: "imported", Summary: "Read a candidate that was imported as history",
		May: readers},
	Handle: func(ctx context.Context, s Session, in ID) (*report.Past, error) {
		return s.Reports.Past(ctx, in.ID)
	},
})

// Look asks for the caller's inbox.
type Look struct {
	// Waited is the sequence number at which the caller began to wait, or 0.
	Waited int64 `json:"waited,omitempty"`
	// AsPerson lists what a person would see, which any reader may.
	AsPerson bool `json:"as_person,omitempty"`
}

// Item is one of an inbox, with what a client needs to spell its commands and to mark it as read.
type Item struct {
	Item     report.Item     `json:"item"`
	Seq      int64           `json:"seq,omitempty"`
	Proposal record.Proposal `json:"proposal"`
}

// Inbox marks nothing as read. Attend does that.
var Inbox = declare(Op[Look, []Item]{
	Route: Route{Name: "inbox", Summary: "List what waits for the caller",
		May: readers, Needs: Objects},
	Handle: func(ctx context.Context, s Session, in Look) ([]Item, error) {
		viewer := s.Caller
		if in.AsPerson {
			viewer.Kind = record.CallerPerson
		}
		found, err := s.Reports.Inbox(ctx, viewer, in.Waited)
		items := []Item{}
		for _, item := range found {
			items = append(items, Item{Item: item, Seq: item.Seq, Proposal: item.Proposal})
		}
		return items, err
	},
})

// Watch asks for the ledger's newest sequence number once that is no longer After, or after a while.
type Watch struct {
	After        int64 `json:"after"`
	Milliseconds int64 `json:"milliseconds,omitempty"`
}

// Revision answers at once when it is given no time to wait.
var Revision = declare(Op[Watch, Seq]{
	Route: Route{Name: "revision", Summary: "Wait until anything is recorded",
		May: readers},
	Handle: func(ctx context.Context, s Session, in Watch) (Seq, error) {
		err := s.Reports.AwaitChange(ctx, in.After, time.Duration(in.Milliseconds)*time.Millisecond)
		if err != nil {
			return Seq{}, err
		}
		now, err := s.Reports.Revision(ctx)
		return Seq{Seq: now}, err
	},
})

// Count limits a list, or with 0 does not.
type Count struct {
	Count int `json:"count"`
}

// Log lists all events for a count of 0.
var Log = declare(Op[Count, []report.Event]{
	Route: Route{Name: "log", Summary: "List events, newest first",
		May: readers, Needs: Objects},
	Handle: func(ctx context.Context, s Session, in Count) ([]report.Event, error) {
		return s.Reports.Log(ctx, max(0, in.Count))
	},
})

// Since is the time from which to count, or unset for the whole ledger.
type Since struct {
	Since time.Time `json:"since,omitzero"`
}

// Stats reads every record since then.
var Stats = declare(Op[Since, stats.Stats]{
	Route: Route{Name: "stats", Summary: "Count what the gate caught and cost",
		May: readers, Needs: Objects},
	Handle: func(ctx context.Context, s Session, in Since) (stats.Stats, error) {
		return s.Reports.Stats(ctx, in.Since)
	},
})

// Defects lists only the built-in ones.
var Defects = declare(Op[None, []*record.Defect]{
	Route: Route{Name: "defects", Summary: "List the defects",
		May: readers},
	Handle: func(ctx context.Context, s Session, _ None) ([]*record.Defect, error) {
		return s.Reports.Defects(ctx)
	},
})

// Audit walks the target's history.
var Audit = declare(Op[audit.Request, audit.Report]{
	Route: Route{Name: "audit", Summary: "Say how each landing was admitted",
		May: readers, Needs: Objects},
	Handle: func(ctx context.Context, s Session, in audit.Request) (audit.Report, error) {
		return audit.Run(ctx, s.Reports.Store, s.Reports.Ledger, in)
	},
})
