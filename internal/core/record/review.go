package record

import "time"

// Outcome is how a review ended: with one of four verdicts or one of five failures.
type Outcome string

// The verdicts, then the failures.
const (
	Approve Outcome = "approve"
	Changes Outcome = "changes"
	Bandage Outcome = "bandage"
	Unsure  Outcome = "unsure"

	Unparsed Outcome = "unparsed"
	Invalid  Outcome = "invalid"
	Timeout  Outcome = "timeout"
	Error    Outcome = "error"
	Skipped  Outcome = "skipped"
)

// IsVerdict reports whether the reviewer gave an answer.
func (o Outcome) IsVerdict() bool {
	return o == Approve || o == Changes || o == Bandage || o == Unsure
}

// Risk is a reviewer's label for what could go wrong. The empty value is unknown.
type Risk string

// The risk labels.
const (
	Low  Risk = "low"
	Med  Risk = "med"
	High Risk = "high"
)

// Rank orders the labels from 1 for low to 3 for high. Anything else is 0.
func (r Risk) Rank() int {
	switch r {
	case Low:
		return 1
	case Med:
		return 2
	case High:
		return 3
	}
	return 0
}

// Usage is what a run cost, as far as the reviewer's CLI reports it.
type Usage struct {
	InputTokens  int64   `json:"input_tokens,omitempty"`
	OutputTokens int64   `json:"output_tokens,omitempty"`
	CostUSD      float64 `json:"cost_usd,omitempty"`
}

// Reviewer is someone the gate can ask.
type Reviewer struct {
	Name string `json:"name"`
	// Vendor is the model's maker, or empty when it is unknown.
	Vendor string `json:"vendor,omitempty"`
	// Unavailable says why this machine cannot run the reviewer, with the cure.
	Unavailable string `json:"unavailable,omitempty"`
	// Blind is set when the reviewer cannot read the checkout.
	Blind bool `json:"blind,omitempty"`
	// Member is the id of a standing reviewer's seat. Name is then the name of the seat's agent.
	Member string `json:"member,omitempty"`
}

// Key tells reviewers apart: a launched reviewer by its name, and a standing reviewer by its seat.
func (r Reviewer) Key() string {
	if r.Member != "" {
		return "seat " + r.Member
	}
	return r.Name
}

// String names the reviewer for people.
func (r Reviewer) String() string {
	if r.Member != "" {
		return r.Name + " (seat " + r.Member + ")"
	}
	return r.Name
}

// Run is what came of launching a reviewer once, before anything is read into its reply.
type Run struct {
	// Reply is kept after a failure only if it has the run's token, since it may then be a no.
	Reply string `json:"reply,omitempty"`
	// Withheld is set when the model answered, and its CLI kept the answer back for not fitting the schema.
	Withheld bool `json:"withheld,omitempty"`
	// Failure is Timeout, Error, Unparsed or Invalid, or empty when the reviewer ended well.
	Failure Outcome `json:"failure,omitempty"`
	// Cause is one line on the failure, with the cure where there is one.
	Cause string `json:"cause,omitempty"`
	// Log is the end of what a failed reviewer printed.
	Log     string `json:"log,omitempty"`
	Quota   bool   `json:"quota,omitempty"`
	Session string `json:"session,omitempty"`
	Model   string `json:"model,omitempty"`
	// Vendor is the maker of the model that the CLI says it ran, where that tells.
	Vendor  string        `json:"vendor,omitempty"`
	Usage   Usage         `json:"usage,omitzero"`
	Elapsed time.Duration `json:"elapsed"`
}

// Review is one reviewer's answer to one part of a candidate, or its failure to give one.
// The reviews that share a Round make up one round.
type Review struct {
	Meta
	Thread     string `json:"thread"`
	Candidate  string `json:"candidate"`
	Assignment string `json:"assignment,omitempty"`
	Round      string `json:"round"`
	// Part counts from 0. Plan identifies the split, so that parts of different splits never add up.
	Part  int    `json:"part"`
	Parts int    `json:"parts"`
	Plan  string `json:"plan,omitempty"`
	// Provisional marks a reply that cannot be read or has ungrounded findings, after which the reviewer is asked again.
	Provisional bool `json:"provisional,omitempty"`

	Reviewer string `json:"reviewer"`
	Vendor   string `json:"vendor,omitempty"`
	Model    string `json:"model,omitempty"`
	Session  string `json:"session,omitempty"`
	// Seat and Member are set for a standing reviewer. A launched reviewer has neither, since each run is a fresh session.
	Seat   *Caller `json:"seat,omitempty"`
	Member string  `json:"member,omitempty"`

	Outcome Outcome `json:"outcome"`
	Cause   string  `json:"cause,omitempty"`
	Quota   bool    `json:"quota,omitempty"`
	Risk    Risk    `json:"risk,omitempty"`
	// RiskWord is what the reviewer called the risk, when that is no known label. It sticks as a high risk does.
	RiskWord   string       `json:"risk_word,omitempty"`
	RiskReason string       `json:"risk_reason,omitempty"`
	Summary    string       `json:"summary,omitempty"`
	Findings   []Finding    `json:"findings,omitempty"`
	Dropped    int          `json:"dropped,omitempty"`
	Settled    []Settlement `json:"settled,omitempty"`
	// Unplaced are the gravest of the findings that were dropped because their quotes were not found.
	// They have no id, and hold nothing.
	Unplaced []Finding `json:"unplaced,omitempty"`
	// Words is the start and the end of a reply that could not be read and may object.
	Words string `json:"words,omitempty"`
	// Named lists the changed files whose content the round was not shown.
	Named []Unshown `json:"named,omitempty"`

	Prompt    Digest `json:"prompt,omitempty"`
	Reply     Digest `json:"reply,omitempty"`
	Usage     Usage  `json:"usage,omitzero"`
	ElapsedMS int64  `json:"elapsed_ms"`
}

// By returns who gave the review.
func (r *Review) By() Reviewer { return Reviewer{Name: r.Reviewer, Vendor: r.Vendor, Member: r.Member} }

// Unshown is a changed file that a reviewer is told about but not shown.
type Unshown struct {
	Path string `json:"path"`
	// Why completes "not shown: ...", as in "generated" or "binary, 14 kB".
	Why string `json:"why"`
}

// StoredAs implements Record.
func (*Review) StoredAs() string { return "review" }
