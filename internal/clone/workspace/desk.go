package workspace

import (
	"context"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/report"
	"seconder/internal/desk/roster"
	"seconder/internal/desk/stats"
)

// Desk is what a caller can ask of desk.Desk, in this clone or on a server.
type Desk interface {
	Target(context.Context) (*record.Target, error)
	SetTarget(context.Context, record.Caller, record.Target) (*record.Target, error)
	Published(context.Context, record.Caller) (*record.Target, error)
	Advance(context.Context, record.Caller, record.Proposal) (*record.Target, error)
	Rules(ctx context.Context, trunk string) (facts.Rules, error)

	Decide(context.Context, record.Proposal) (gate.Decision, error)
	Submit(context.Context, record.Caller, record.Proposal) (desk.Receipt, error)
	DecidePush(context.Context, record.Caller, record.Proposal) (gate.Decision, error)
	NoteSecrets(context.Context, record.Caller, desk.Sighting) (gate.Decision, error)
	NoteCommit(ctx context.Context, by record.Caller, id string, lines record.Sketch) error
	Made(context.Context, record.Caller, record.Proposal) (bool, error)
	Candidate(ctx context.Context, id string) (*record.Candidate, error)

	Preview(context.Context, record.Caller, desk.Act) (desk.Preview, error)
	Act(context.Context, record.Caller, desk.Act) (gate.Decision, error)
	Forget(ctx context.Context, by record.Caller, id string) (desk.Forgot, error)
	Paused(context.Context) (*record.Exception, error)
	Pause(ctx context.Context, by record.Caller, length time.Duration, reason string) (*record.Exception, error)
	Resume(context.Context, record.Caller) (*record.Exception, error)

	Raised(ctx context.Context, finding string) (*record.Review, error)
	PreviewDisposal(context.Context, record.Caller, desk.Disposal) (record.FindingStatus, error)
	Dispose(context.Context, record.Caller, desk.Disposal) (gate.Decision, error)
	AddDefect(ctx context.Context, by record.Caller, title, detail string) (*record.Defect, error)
	Defect(ctx context.Context, id string) (*record.Defect, error)

	Roster(context.Context) (roster.Roster, error)
	Join(ctx context.Context, by record.Caller, roles []string) (record.Member, error)
	Leave(ctx context.Context, by record.Caller, name string) (record.Member, error)
	PreviewGrant(context.Context, record.Caller, *desk.Grant) (record.Member, error)
	Grant(context.Context, record.Caller, desk.Grant) (record.Member, error)
	Attend(ctx context.Context, by record.Caller, read int64) error
	Brief(ctx context.Context, id string) (string, error)
	Verdict(context.Context, record.Caller, desk.Verdict) (desk.Recorded, error)

	NoteChecks(context.Context, record.Caller, record.Proposal, []record.CheckResult) (*record.Checks, error)
	GreenChecks(context.Context, record.Proposal) (*record.Checks, error)
	DecideLanding(context.Context, desk.Landing) (gate.Decision, error)
	DecideLandingPush(context.Context, record.Caller, desk.Landing) (gate.Decision, error)

	Close() error
}

// Reports is the same for report.Reader.
type Reports interface {
	Show(context.Context, *record.Candidate) (report.Shown, error)
	ShowChange(context.Context, record.Proposal) (report.Shown, error)
	Evidence(context.Context, *record.Candidate) (report.Evidence, error)
	Past(ctx context.Context, id string) (*report.Past, error)
	StoredPatch(context.Context, *record.Candidate) (string, error)
	Packet(context.Context, *record.Candidate) (*report.Packet, gate.Decision, error)
	Excerpt(ctx context.Context, candidate string, f record.Finding) []report.Line
	Latest(context.Context, report.Search) (*record.Candidate, error)
	Inbox(ctx context.Context, caller record.Caller, waited int64) ([]report.Item, error)
	Revision(context.Context) (int64, error)
	AwaitChange(ctx context.Context, revision int64, limit time.Duration) error
	Log(ctx context.Context, count int) ([]report.Event, error)
	Stats(ctx context.Context, since time.Time) (stats.Stats, error)
	Defects(context.Context) ([]*record.Defect, error)
	Seats(ctx context.Context, caller record.Caller) ([]report.Seat, error)
}
