package ops

import (
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/audit"
	"seconder/internal/desk/report"
	"seconder/internal/desk/stats"
)

// ExcerptRequest is a finding in a candidate.
type ExcerptRequest struct {
	Candidate string         `json:"candidate"`
	Finding   record.Finding `json:"finding"`
}

// Look asks for the caller's inbox.
type Look struct {
	// Waited is the sequence number at which the caller began to wait, or 0.
	Waited int64 `json:"waited,omitempty"`
	// AsPerson lists what a person would see, which any reader may.
	AsPerson bool `json:"as_person,omitempty"`
}

// Item is an inbox's, with what a client needs to spell its commands and to mark it as read.
type Item struct {
	Item     report.Item     `json:"item"`
	Seq      int64           `json:"seq,omitempty"`
	Proposal record.Proposal `json:"proposal"`
}

// Watch asks for the ledger's newest sequence number once that is no longer After, or after a while.
type Watch struct {
	After        int64 `json:"after"`
	Milliseconds int64 `json:"milliseconds,omitempty"`
}

// Count limits a list, or with 0 does not.
type Count struct {
	Count int `json:"count"`
}

// Since is the time from which to count, or unset for the whole ledger.
type Since struct {
	Since time.Time `json:"since,omitzero"`
}

// Handed is a candidate as a standing reviewer gets it.
type Handed struct {
	Packet   *report.Packet `json:"packet"`
	Decision gate.Decision  `json:"decision"`
}

// The routes that read a project's record.
var (
	Show       = Op[ID, report.Shown]{Route: Route{Name: "show", Summary: "Describe a candidate with its thread", May: readers}}
	ShowChange = Op[record.Proposal, report.Shown]{Route{Name: "show-change", Summary: "Describe a change, submitted or not", May: readers}, itself}
	Evidence   = Op[ID, report.Evidence]{Route: Route{Name: "evidence", Summary: "Read the whole record of a candidate", May: readers}}
	Patch      = Op[ID, []byte]{Route: Route{Name: "patch", Summary: "Read a candidate's patch, byte for byte", May: readers}}
	Packet     = Op[ID, Handed]{Route: Route{Name: "packet", Summary: "Read a candidate as a reviewer gets it", May: readers}}
	Excerpt    = Op[ExcerptRequest, []report.Line]{Route: Route{Name: "excerpt", Summary: "Read the code around a finding", May: readers}}
	Latest     = Op[report.Search, *record.Candidate]{Route: Route{Name: "latest", Summary: "Find the caller's newest candidate from a branch", May: readers}}
	Inbox      = Op[Look, []Item]{Route: Route{Name: "inbox", Summary: "List what waits for the caller", May: readers}}
	Revision   = Op[Watch, Seq]{Route: Route{Name: "revision", Summary: "Wait until anything is recorded", May: readers}}
	Log        = Op[Count, []report.Event]{Route: Route{Name: "log", Summary: "List events, newest first", May: readers}}
	Stats      = Op[Since, stats.Stats]{Route: Route{Name: "stats", Summary: "Count what the gate caught and cost", May: readers}}
	Defects    = Op[None, []*record.Defect]{Route: Route{Name: "defects", Summary: "List the defects", May: readers}}
	Seats      = Op[None, []report.Seat]{Route: Route{Name: "seats", Summary: "List the seats", May: readers}}
	Audit      = Op[audit.Request, audit.Report]{Route: Route{Name: "audit", Summary: "Say how each landing was admitted", May: readers}}
)
