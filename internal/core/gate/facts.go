package gate

import (
	"time"

	"seconder/internal/core/objection"
	"seconder/internal/core/record"
)

// Facts is all that a decision rests on.
type Facts struct {
	Now    time.Time
	Change Change
	// Empty is set when the change brings no content into the target's history.
	Empty bool
	// TooLarge names the limit that the change is past. Nothing is then known of its files.
	TooLarge string
	Rewrite  *record.Rewrite
	// AskWhole plans a review of all of the change, although a first part is admitted.
	AskWhole bool
	// PolicyFault is why the target's policy cannot be read, and BreaksPolicy why the change's cannot.
	PolicyFault  string
	BreaksPolicy string
	// GuideLink is the file that the review guide is a link to. It is guarded as the guide is.
	GuideLink string

	// Secrets is what scans of the change have found.
	Secrets Secrets

	// Staged is set when the change is one commit with its message, and Commit when that has been made.
	Staged bool
	Commit string
	// PullRef is set for a change that the drive has taken up.
	PullRef *record.PullRef
	// Steps are the change's commits, where gate.commit has each judged by itself.
	Steps []CommitStep

	// Links are stretches of the change. There is one from Base to Head, and one to Head from every
	// commit that covered links lead to.
	Links []Link
	// Alike are further candidates with the same net effect, such as a follow-up together with the
	// part that it followed. Only their rejections apply.
	Alike []string
	// Threads are those that the change is a version of. They count its rounds, and decide nothing else.
	Threads []string
	// Records are those of its threads, those of each other candidate that is tied to it, and the latest pause.
	Records record.Set
	// Ties says what the change has in common with a candidate or with a finding's quote, by the id of either.
	// What was said against a candidate bears on the change only through these.
	Ties map[string]objection.Tie
	// Landed marks the candidates that were acted on, and that the target holds.
	Landed map[string]bool
	// Lacks lists the fixes that the change leaves out.
	Lacks []Fix
	// Gone holds the ids of the findings whose quotes no longer occur.
	Gone map[string]bool
	// Since gives, for a candidate that covers no link, the paths at which this change differs from it.
	Since map[string][]string
}

// Fix is what the candidate on which a finding was settled has beyond the one on which it was raised.
type Fix struct{ Raised, Settled string }

// Point is a state on the way from a change's base to its head.
type Point int

// The two ends. Other points are numbered from 2.
const (
	Base Point = iota
	Head
)

// Link is the stretch between two points. Links never form a circle.
type Link struct {
	From, To Point
	// Start is the commit at From. Squashed is set instead when no commit of this change is there.
	Start    string
	Squashed bool
	// Commits counts those from the base to From.
	Commits int
	// Paths are all that the stretch touches.
	Paths  []string
	Covers []Cover
}

// Account returns the latest summary and evidence given for the link, so that they stay with a
// change that is submitted again without them, as by a push.
func (l Link) Account(records record.Set) (summary, evidence string) {
	for _, c := range record.All[*record.Candidate](records) {
		if p := c.Proposal; p.Summary+p.Evidence != "" && covering(l.Covers, c.ID, true) {
			summary, evidence = p.Summary, p.Evidence
		}
	}
	return summary, evidence
}

// Cover is a candidate that is the same change as a link. Its rejections always apply.
type Cover struct {
	Candidate string
	// Spent is set when the target has held the candidate since it was submitted.
	Spent bool
	// OtherMessage is set when a staged change has another message than the candidate, and when
	// the candidate is one commit but the change is judged as a whole.
	OtherMessage bool
}

// live reports whether the candidate's approvals and exceptions apply.
func (c Cover) live() bool { return !c.Spent && !c.OtherMessage }

// Change identifies what was judged.
type Change struct {
	// Checkout is filled in by the caller, since the desk knows no paths.
	Checkout string   `json:"checkout"`
	Target   string   `json:"target"`
	Base     string   `json:"base"`
	Head     string   `json:"head"`
	PatchID  string   `json:"patch_id"`
	Files    []string `json:"files"`
	// BaseTree is empty where nothing was read, as with mode: off.
	BaseTree string `json:"-"`
}
