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

// Needs says who or what must act.
type Needs string

// What a held change can need.
const (
	NeedsReview Needs = "review"
	NeedsAuthor Needs = "author"
	NeedsPerson Needs = "person"
)

// Rule names a cause for holding a change.
type Rule string

// The rules.
const (
	NoReview         Rule = "no-review"
	ReviewFailed     Rule = "review-failed"
	ReviewUnderWay   Rule = "review-under-way"
	ChangesRequested Rule = "changes-requested"
	FindingStands    Rule = "finding-stands"
	PolicyInvalid    Rule = "policy-invalid"
	RiskHigh         Rule = "risk-high"
	Bandage          Rule = "bandage"
	Unsure           Rule = "unsure"
	RiskUnknown      Rule = "risk-unknown"
	PersonPath       Rule = "person-path"
	UnseenFiles      Rule = "unseen-files"
	TooLarge         Rule = "too-large"
	Disputed         Rule = "disputed"
	RoundLimit       Rule = "round-limit"
	ReviewerSilent   Rule = "reviewer-silent"
	RewritesTarget   Rule = "rewrites-target"
	PersonHold       Rule = "person-hold"
)

// Clearable reports whether a person's clear lifts the rule for a change that a reviewer has read.
func (r Rule) Clearable() bool {
	return slices.Contains([]Rule{RiskHigh, Bandage, Unsure, RiskUnknown, PersonPath, UnseenFiles, Fork}, r)
}

// MustRewrite reports whether a blocking finding stands against lines that only the change's earlier commits have.
func (d Decision) MustRewrite() bool {
	return slices.ContainsFunc(d.Findings, func(f record.FindingStatus) bool {
		return f.Place == record.InHistory && f.Severity == record.Blocking && f.State.Stands()
	})
}

// Waivable reports whether a person's plain waiver, or a pause, lifts the rule.
func (r Rule) Waivable() bool {
	return !slices.Contains([]Rule{PersonHold, RewritesTarget, SecretFound, ChecksFailed, ChecksPending}, r)
}

// LeadWaivable reports whether a lead's waiver lifts the rule.
func (r Rule) LeadWaivable() bool {
	return slices.Contains([]Rule{NoReview, ReviewFailed, ReviewUnderWay, ChangesRequested, FindingStands, ReviewerSilent}, r)
}

// Reason is one rule that holds the change, with who must act and the command to run.
type Reason struct {
	Rule    Rule   `json:"rule"`
	Message string `json:"message"`
	Needs   Needs  `json:"needs"`
	Next    string `json:"next"`
	// Commit names the commit that is held, where gate.commit has each judged by itself.
	Commit string `json:"commit,omitempty"`
	// PageAt is set when nobody is to be paged for this before a time.
	PageAt time.Time `json:"page_at,omitzero"`
	// Tool is the MCP call that does the same as Next, where there is one.
	Tool string `json:"tool,omitempty"`
}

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

// Plan tells the desk what to submit and whom to ask.
type Plan struct {
	// Before is the admitted first part of the change, and Link is the rest.
	Before []Link
	Link   Link
	// Commit is the one of the change's commits to turn to first, where each is judged by itself.
	Commit string
	// Owed is set when Link, or else Commit, should get a round now.
	Owed bool
	// Awaits is the assignment of another version whose verdict the change must wait for.
	Awaits string
	// Prefer is the key of the reviewer whose finding the round returns to.
	Prefer string
	// Read is set when reviewers have read all of the change and none of their rejections stands.
	Read bool
	// Judged is set when they have read all of it, if only to reject it. A person can then clear its risk.
	Judged bool

	wanted int
	slots  tally
	again  []question
}

// question is a part that needs an answer from a round begun after a sequence number.
type question struct {
	plan  string
	part  int
	after int64
}

// everyPart in a question asks for all of the link.
const everyPart = -1

// Owes returns the parts of a split that the reviewer should be asked about.
func (p Plan) Owes(reviewer, plan string, parts int) []int {
	var owed []int
	for part := range parts {
		have := p.slots.reviewers(plan, part)
		unanswered := slices.ContainsFunc(p.again, func(q question) bool {
			return (q.plan != plan || q.part == everyPart || q.part == part) && len(p.slots.after(q.after).reviewers(plan, part)) == 0
		})
		if p.Owed && (unanswered || (len(have) < p.wanted && !have[reviewer])) {
			owed = append(owed, part)
		}
	}
	return owed
}
