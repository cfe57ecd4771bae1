package gate

import (
	"slices"
	"time"

	"seconder/internal/core/record"
)

// State is where a change stands. The empty value admits nothing.
type State string

// The states.
const (
	Held     State = "held"
	Approved State = "approved"
	Waived   State = "waived"
	Paused   State = "paused"
	Empty    State = "empty"
	Off      State = "off"
)

// Review is one reviewer's round, or one part of it, as it bears on the change.
type Review struct {
	ID        string    `json:"id"`
	At        time.Time `json:"at"`
	Candidate string    `json:"candidate"`
	// Round is shared by the parts of one round.
	Round      string         `json:"round,omitempty"`
	Reviewer   string         `json:"reviewer"`
	Vendor     string         `json:"vendor"`
	Model      string         `json:"model,omitempty"`
	Session    string         `json:"session"`
	Seat       string         `json:"seat,omitempty"`
	Outcome    record.Outcome `json:"outcome"`
	Cause      string         `json:"cause,omitempty"`
	Risk       record.Risk    `json:"risk"`
	RiskReason string         `json:"risk_reason,omitempty"`
	Summary    string         `json:"summary,omitempty"`
	// Words is a reply that could not be read and may object, and Unplaced the findings that were dropped for their quotes.
	Words    string           `json:"words,omitempty"`
	Unplaced []record.Finding `json:"unplaced,omitempty"`
	// RiskWord is what the reviewer called the risk, when that is no known label.
	RiskWord string `json:"risk_word,omitempty"`
	// Part counts from 1.
	Part       int  `json:"part"`
	Parts      int  `json:"parts"`
	SameVendor bool `json:"same_vendor"`
	// Counted is set for a verdict on this very change, or on a link of it, from someone who counts.
	Counted    bool             `json:"counted"`
	NotCounted string           `json:"not_counted,omitempty"`
	NotShown   []record.Unshown `json:"not_shown,omitempty"`
	ElapsedMS  int64            `json:"elapsed_ms"`
	Usage      record.Usage     `json:"usage,omitzero"`
}

// Exception is a waiver, clearance, hold or pause, with who, why and when.
type Exception struct {
	ID        string               `json:"id"`
	Kind      record.ExceptionKind `json:"kind"`
	Who       string               `json:"who"`
	Reason    string               `json:"reason"`
	At        time.Time            `json:"at"`
	Until     time.Time            `json:"until,omitzero"`
	Candidate string               `json:"candidate,omitempty"`
	Source    string               `json:"source,omitempty"`
	// InForce is set when it bears on this change now.
	InForce bool `json:"in_force"`
}

// Decision is the gate's answer, with its explanation. Its lists are never null.
type Decision struct {
	Admitted  bool     `json:"admitted"`
	State     State    `json:"state"`
	Needs     Needs    `json:"needs"`
	Candidate string   `json:"candidate"`
	Change    Change   `json:"change"`
	Reasons   []Reason `json:"reasons"`
	// Lifted is what would hold the change but for a pause.
	Lifted     []Reason               `json:"lifted,omitempty"`
	Reviews    []Review               `json:"reviews"`
	Findings   []record.FindingStatus `json:"findings"`
	Exceptions []Exception            `json:"exceptions"`
	// Owed is set when submitting the change would start a round, and Follows when its first part is admitted already.
	Owed    bool `json:"review_owed"`
	Follows bool `json:"follows,omitempty"`
	// Rounds are those of a staged change's commit, in order.
	Rounds []Round `json:"rounds,omitempty"`
	// Harsh is the policy's review.harsh, which limits how a finding can be answered.
	Harsh bool `json:"harsh,omitempty"`
	// Scan names the record of the hits, while secret-found holds.
	Scan string `json:"scan,omitempty"`
	// Notes are things worth knowing that hold nothing.
	Notes []string `json:"notes,omitempty"`

	Plan Plan `json:"-"`
}

// Holds reports whether the rule is among the reasons.
func (d Decision) Holds(rule Rule) bool {
	return slices.ContainsFunc(d.Reasons, func(r Reason) bool { return r.Rule == rule })
}

// MustRewrite reports whether a blocking finding stands against lines that only the change's earlier commits have.
func (d Decision) MustRewrite() bool {
	return slices.ContainsFunc(d.Findings, func(f record.FindingStatus) bool {
		return f.Place == record.InHistory && f.Severity == record.Blocking && f.State.Stands()
	})
}
