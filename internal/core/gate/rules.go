package gate

import "slices"

// Rule names a cause for holding a change. Each has one row in the table below.
type Rule string

// The rules. Their names are in JSON and in stored pages, so they never change.
const (
	NoReview         Rule = "no-review"
	ReviewFailed     Rule = "review-failed"
	ReviewUnderWay   Rule = "review-under-way"
	ChangesRequested Rule = "changes-requested"
	FindingStands    Rule = "finding-stands"
	SecretFound      Rule = "secret-found"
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
	ChecksPending    Rule = "checks-pending"
	ChecksFailed     Rule = "checks-failed"
	Fork             Rule = "fork"
	DriveExpired     Rule = "drive-expired"
	MissingSection   Rule = "missing-section"
	LabelUnknown     Rule = "label-unknown"
	CannotMerge      Rule = "cannot-merge"
)

// Needs says who or what must act.
type Needs string

// What a held change can need.
const (
	NeedsReview Needs = "review"
	NeedsAuthor Needs = "author"
	NeedsPerson Needs = "person"
	// NeedsChecks means that only the checks are missing.
	NeedsChecks Needs = "checks"
	// NeedsForge means that the drive waits for the forge, and nobody need act.
	NeedsForge Needs = "forge"
)

// Act is a set of the acts that can lift a rule.
type Act uint8

// The acts.
const (
	// ByWaiver is a person's plain waiver. A pause lifts the same rules.
	ByWaiver Act = 1 << iota
	// ByLead is the waiver of a lead, which is an agent.
	ByLead
	// ByClearance is a person's clear of a change that a reviewer has read.
	ByClearance
	// ByRestart is a person's clear of any change, which lets the work on it begin again.
	ByRestart
	// ByRelease is a person's release.
	ByRelease
	// ByRewriteWaiver is a person's waiver with --rewrite.
	ByRewriteWaiver
)

// RuleRow is all that the rest of the program knows about a rule.
type RuleRow struct {
	Rule  Rule
	Needs Needs
	// LiftedBy is empty for a rule that only its own cure ends.
	LiftedBy Act
	// Urgent is set when no work of an author or a reviewer could help, so that a person is called at once.
	Urgent bool
}

var ruleTable = []RuleRow{
	{Rule: NoReview, Needs: NeedsReview, LiftedBy: ByWaiver | ByLead},
	{Rule: ReviewFailed, Needs: NeedsReview, LiftedBy: ByWaiver | ByLead},
	{Rule: ReviewUnderWay, Needs: NeedsReview, LiftedBy: ByWaiver | ByLead},
	{Rule: ChangesRequested, Needs: NeedsAuthor, LiftedBy: ByWaiver | ByLead},
	{Rule: FindingStands, Needs: NeedsAuthor, LiftedBy: ByWaiver | ByLead},
	{Rule: SecretFound, Needs: NeedsAuthor},
	{Rule: PolicyInvalid, Needs: NeedsAuthor, LiftedBy: ByWaiver},
	{Rule: RiskHigh, Needs: NeedsPerson, LiftedBy: ByWaiver | ByClearance},
	{Rule: Bandage, Needs: NeedsPerson, LiftedBy: ByWaiver | ByClearance},
	{Rule: Unsure, Needs: NeedsPerson, LiftedBy: ByWaiver | ByClearance},
	{Rule: RiskUnknown, Needs: NeedsPerson, LiftedBy: ByWaiver | ByClearance},
	{Rule: PersonPath, Needs: NeedsPerson, LiftedBy: ByWaiver | ByClearance},
	{Rule: UnseenFiles, Needs: NeedsPerson, LiftedBy: ByWaiver | ByClearance},
	{Rule: TooLarge, Needs: NeedsPerson, LiftedBy: ByWaiver},
	{Rule: Disputed, Needs: NeedsPerson, LiftedBy: ByWaiver, Urgent: true},
	{Rule: RoundLimit, Needs: NeedsPerson, LiftedBy: ByWaiver | ByRestart, Urgent: true},
	{Rule: ReviewerSilent, Needs: NeedsPerson, LiftedBy: ByWaiver | ByLead, Urgent: true},
	{Rule: RewritesTarget, Needs: NeedsPerson, LiftedBy: ByRewriteWaiver, Urgent: true},
	{Rule: PersonHold, Needs: NeedsPerson, LiftedBy: ByRelease, Urgent: true},
	{Rule: ChecksPending, Needs: NeedsChecks},
	{Rule: ChecksFailed, Needs: NeedsAuthor},
	{Rule: Fork, Needs: NeedsPerson, LiftedBy: ByWaiver | ByClearance},
	{Rule: DriveExpired, Needs: NeedsPerson, LiftedBy: ByWaiver | ByRestart, Urgent: true},
	{Rule: MissingSection, Needs: NeedsAuthor},
	{Rule: LabelUnknown, Needs: NeedsForge},
	{Rule: CannotMerge, Needs: NeedsAuthor},
}

// Rules returns the row of every rule.
func Rules() []RuleRow { return slices.Clone(ruleTable) }

// row returns the rule's row. A rule without one needs a person, and nothing lifts it.
func (r Rule) row() RuleRow {
	for _, row := range ruleTable {
		if row.Rule == r {
			return row
		}
	}
	return RuleRow{Rule: r, Needs: NeedsPerson}
}

// LiftedBy reports whether any of some acts lifts the rule.
func (r Rule) LiftedBy(acts Act) bool { return r.row().LiftedBy&acts != 0 }

// needs names who must act first. A person is not called while the author or a reviewer still has
// work, unless no work of theirs could help.
func needs(reasons []Reason) Needs {
	if slices.ContainsFunc(reasons, func(r Reason) bool { return r.Rule.row().Urgent }) {
		return NeedsPerson
	}
	for _, who := range []Needs{NeedsAuthor, NeedsReview} {
		if slices.ContainsFunc(reasons, func(r Reason) bool { return r.Needs == who }) {
			return who
		}
	}
	return NeedsPerson
}
