package ops

import (
	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/roster"
)

// ID names a record.
type ID struct {
	ID string `json:"id"`
}

// Wait asks for an assignment's state once it is newer than After.
type Wait struct {
	Assignment string `json:"assignment"`
	After      int64  `json:"after"`
}

// Waited is that state. Unattended is set when the review needs a worker and none is running.
type Waited struct {
	desk.Progress
	Unattended bool `json:"unattended,omitempty"`
}

// Commit names one that the caller made, with a sample of its lines' hashes.
type Commit struct {
	Commit string        `json:"commit"`
	Sketch record.Sketch `json:"sketch"`
}

// NewDefect is a fault to record.
type NewDefect struct {
	Title  string `json:"title"`
	Detail string `json:"detail,omitempty"`
}

// NewPause is a pause to begin.
type NewPause struct {
	Milliseconds int64  `json:"milliseconds"`
	Reason       string `json:"reason"`
}

// Roles are those that a seat takes.
type Roles struct {
	Roles []string `json:"roles"`
}

// Seq is a sequence number of the ledger.
type Seq struct {
	Seq int64 `json:"seq"`
}

// Ran is how a policy's checks ended on a proposal's head.
type Ran struct {
	Proposal record.Proposal      `json:"proposal"`
	Results  []record.CheckResult `json:"results"`
}

func itself(p *record.Proposal) []*record.Proposal   { return []*record.Proposal{p} }
func ofDisposal(d *desk.Disposal) []*record.Proposal { return itself(&d.Proposal) }
func ofRan(r *Ran) []*record.Proposal                { return itself(&r.Proposal) }

func ofAct(a *desk.Act) []*record.Proposal {
	if a.Scan != "" {
		return nil
	}
	return itself(&a.Proposal)
}

func ofLanding(l *desk.Landing) []*record.Proposal {
	all := itself(&l.Whole)
	for i := range l.Steps {
		if all = append(all, &l.Steps[i].Proposal); l.Steps[i].Written != nil {
			all = append(all, l.Steps[i].Written)
		}
	}
	return all
}

// The desk's routes. None claims or completes a launched review: only workers do, at the database.
var (
	Decide     = Op[record.Proposal, gate.Decision]{Route{Name: "decide", Summary: "Decide on a change, and record nothing", May: readers | hook}, itself}
	Submit     = Op[record.Proposal, desk.Receipt]{Route{Name: "submit", Summary: "Store a change, and start the review that it is owed", May: authors}, itself}
	DecidePush = Op[record.Proposal, gate.Decision]{Route{Name: "pass", Summary: "Decide on a push, and record it if only a pause admits it", May: authors | hook}, itself}
	Made       = Op[record.Proposal, bool]{Route{Name: "made", Summary: "Say whether the caller made one of a change's commits", May: authors}, itself}

	NoteSecrets  = Op[record.Scan, gate.Decision]{Route: Route{Name: "note-secrets", Summary: "Record where a change that is not sent has secrets", May: authors | hook}}
	WeighSecrets = Op[record.Scan, gate.Decision]{Route: Route{Name: "weigh-secrets", Summary: "Ask whether a change's secrets are cleared", May: readers | hook}}

	Progress   = Op[Wait, Waited]{Route: Route{Name: "progress", Summary: "Wait for news of a review", May: readers}}
	NoteCommit = Op[Commit, None]{Route: Route{Name: "note-commit", Summary: "Make the caller an author of a commit", May: authors}}
	Target     = Op[None, record.Target]{Route: Route{Name: "target", Summary: "Name the branch that holds the policy", May: readers | hook}}
	Candidate  = Op[ID, *record.Candidate]{Route: Route{Name: "candidate", Summary: "Read a stored candidate", May: readers}}
	Raised     = Op[ID, *record.Review]{Route: Route{Name: "raised", Summary: "Read the review that raised a finding", May: readers}}

	PreviewAct = Op[desk.Act, desk.Preview]{Route{Name: "preview-act", Summary: "Clear, waive, hold or release a change; a trial, which says what that would lift", May: judges}, ofAct}
	Act        = Op[desk.Act, gate.Decision]{Route{Name: "act", Summary: "Clear, waive, hold or release a change; a lead can only waive", May: judges}, ofAct}
	Forget     = Op[ID, desk.Forgot]{Route: Route{Name: "forget", Summary: "Erase a candidate's code, prompts and replies", May: person}}
	Paused     = Op[None, *record.Exception]{Route: Route{Name: "paused", Summary: "Read the pause that is in force", May: readers}}
	Pause      = Op[NewPause, *record.Exception]{Route: Route{Name: "pause", Summary: "Pause the gate", May: person}}
	Resume     = Op[None, *record.Exception]{Route: Route{Name: "resume", Summary: "End the pause", May: person}}

	PreviewDisposal = Op[desk.Disposal, record.FindingStatus]{Route{Name: "preview-disposal", Summary: "Set a finding aside; a trial, which records nothing", May: authors}, ofDisposal}
	Dispose         = Op[desk.Disposal, gate.Decision]{Route{Name: "dispose", Summary: "Set a finding aside", May: authors}, ofDisposal}
	AddDefect       = Op[NewDefect, *record.Defect]{Route: Route{Name: "add-defect", Summary: "Record a defect", May: authors}}
	Defect          = Op[ID, *record.Defect]{Route: Route{Name: "defect", Summary: "Read a defect", May: readers}}

	Roster       = Op[None, roster.Roster]{Route: Route{Name: "roster", Summary: "Read the roster of seats", May: readers}}
	Join         = Op[Roles, record.Member]{Route: Route{Name: "join", Summary: "Take a seat", May: reviewers}}
	Leave        = Op[ID, record.Member]{Route: Route{Name: "leave", Summary: "Give up a seat; a person can name another's", May: reviewers}}
	PreviewGrant = Op[desk.Grant, record.Member]{Route: Route{Name: "preview-grant", Summary: "Give a seat a role or a name; a trial, which records nothing", May: person}}
	Grant        = Op[desk.Grant, record.Member]{Route: Route{Name: "grant", Summary: "Give a seat a role or a name", May: person}}
	Attend       = Op[Seq, None]{Route: Route{Name: "attend", Summary: "Keep a seat live, and mark notices as read", May: authors}}
	Brief        = Op[ID, string]{Route: Route{Name: "brief", Summary: "Read what a reviewer is told about a candidate", May: readers}}
	Verdict      = Op[desk.Verdict, desk.Recorded]{Route: Route{Name: "verdict", Summary: "Answer a candidate, as a standing reviewer", May: reviewers}}

	NoteChecks        = Op[Ran, *record.Checks]{Route{Name: "note-checks", Summary: "Record how the caller's checks ended", May: authors}, ofRan}
	GreenChecks       = Op[record.Proposal, *record.Checks]{Route{Name: "green-checks", Summary: "Find a green run of the checks on the same tree", May: readers}, itself}
	DecideLanding     = Op[desk.Landing, gate.Decision]{Route{Name: "decide-landing", Summary: "Decide on composed branches and their checks", May: readers}, ofLanding}
	DecideLandingPush = Op[desk.Landing, gate.Decision]{Route{Name: "pass-landing", Summary: "Decide on composed branches, for a push that follows at once", May: authors}, ofLanding}
)
