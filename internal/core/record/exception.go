package record

import (
	"slices"
	"time"
)

// ExceptionKind is a way in which someone overrode the ordinary course of review.
type ExceptionKind string

// The kinds of exception.
const (
	Waiver    ExceptionKind = "waiver"
	Clearance ExceptionKind = "clearance"
	// Restart is a clear of a change that is rejected or unread. It only restarts the round count.
	Restart ExceptionKind = "restart"
	Hold    ExceptionKind = "hold"
	Release ExceptionKind = "release"
	Pause   ExceptionKind = "pause"
	Resume  ExceptionKind = "resume"
	// FalseHit is a clear of a change that secret-found holds. It says only that its hits are no secrets.
	FalseHit ExceptionKind = "false-hit"
	// PausedPush records that a pause let a push through.
	PausedPush ExceptionKind = "passage"
)

// Exception is one such act, with who, why and when.
type Exception struct {
	Meta
	Kind   ExceptionKind `json:"kind"`
	By     Caller        `json:"by"`
	Reason string        `json:"reason,omitempty"`
	// Candidate is the change acted on. Earlier lists the candidates of the links before it, which
	// the act bears on only together with Candidate.
	Candidate string   `json:"candidate,omitempty"`
	Earlier   []string `json:"earlier,omitempty"`
	// Threads are the threads of the change.
	Threads []string `json:"threads,omitempty"`
	// Shown lists the candidates whose objections bore on the change, which the actor was therefore shown.
	Shown []string `json:"shown,omitempty"`
	// Source is the comment or the message that asked for it, if one did.
	Source string `json:"source,omitempty"`
	// Hits are the hits of the search for secrets that the actor called false.
	Hits []Hit `json:"hits,omitempty"`
	// Rewrite is the one rewrite of the target that a waiver allows.
	Rewrite *Rewrite  `json:"rewrite,omitempty"`
	Until   time.Time `json:"until,omitzero"`
}

// Candidates returns the ids of the candidates that make up the change that was acted on.
func (e *Exception) Candidates() []string { return append([]string{e.Candidate}, e.Earlier...) }

// Showed reports whether the actor was shown a candidate's objections. A record of ledger format 1
// has no Shown, and its actor was shown every objection of its threads.
func (e *Exception) Showed(c *Candidate) bool {
	if e.Shown == nil {
		return slices.Contains(e.Threads, c.Thread)
	}
	return slices.Contains(e.Shown, c.ID)
}

// StoredAs implements Record.
func (*Exception) StoredAs() string { return "exception" }
