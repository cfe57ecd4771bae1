package api

import (
	"context"
	"errors"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/roster"
	"seconder/internal/sys/git"
)

func (s *Server) deskRoutes() {
	serve(s, ops.Decide, ledger, func(c call, p record.Proposal) (gate.Decision, error) { return c.Decide(c, p, c.pack) })
	serve(s, ops.Submit, writes, func(c call, p record.Proposal) (desk.Receipt, error) {
		c.SupposeVendor(c.vendor)
		// A lead names another's clone only to waive. Its own work could leave its thread under a false name.
		if !c.Caller.IsPerson() {
			p.Owner = c.Caller.User
		}
		receipt, err := c.Desk.Submit(c, c.Caller, p)
		if receipt.Assignment != "" {
			_, _ = c.Route(c, receipt.Assignment) // Its job does the same, a moment later.
		}
		return receipt, err
	})
	serve(s, ops.DecidePush, writes, func(c call, p record.Proposal) (gate.Decision, error) { return c.Desk.DecidePush(c, c.Caller, p) })
	serve(s, ops.NoteSecrets, reads, func(c call, scan record.Scan) (gate.Decision, error) { return c.secrets(scan, false) })
	serve(s, ops.WeighSecrets, reads, func(c call, scan record.Scan) (gate.Decision, error) { return c.secrets(scan, true) })
	serve(s, ops.Made, reads, func(c call, p record.Proposal) (bool, error) { return c.Desk.Made(c, c.Caller, p) })
	serve(s, ops.Progress, ledger, func(c call, w ops.Wait) (ops.Waited, error) { return c.Progress(c, w, s.stopOf(c)) })
	serve(s, ops.NoteCommit, ledger, func(c call, in ops.Commit) (ops.None, error) {
		c.SupposeVendor(c.vendor)
		return ops.None{}, c.Desk.NoteCommit(c, c.Caller, in.Commit, in.Sketch)
	})
	serve(s, ops.Target, ledger, func(c call, _ ops.None) (record.Target, error) { return c.Target(c) })
	serve(s, ops.Candidate, ledger, func(c call, in ops.ID) (*record.Candidate, error) { return c.Desk.Candidate(c, in.ID) })
	serve(s, ops.Raised, ledger, func(c call, in ops.ID) (*record.Review, error) { return c.Desk.Raised(c, in.ID) })

	serve(s, ops.PreviewAct, writes, func(c call, a desk.Act) (desk.Preview, error) { return c.Desk.Preview(c, c.Caller, a) })
	serve(s, ops.Act, writes, func(c call, a desk.Act) (gate.Decision, error) { return c.Desk.Act(c, c.Caller, a) })
	serve(s, ops.Forget, reads, func(c call, in ops.ID) (desk.Forgot, error) {
		// A large database takes longer to write anew than a caller waits.
		return c.Desk.Forget(context.WithoutCancel(c), c.Caller, in.ID)
	})
	serve(s, ops.Paused, ledger, func(c call, _ ops.None) (*record.Exception, error) { return c.Desk.Paused(c) })
	serve(s, ops.Pause, ledger, func(c call, in ops.NewPause) (*record.Exception, error) {
		return c.Desk.Pause(c, c.Caller, time.Duration(in.Milliseconds)*time.Millisecond, in.Reason)
	})
	serve(s, ops.Resume, ledger, func(c call, _ ops.None) (*record.Exception, error) { return c.Desk.Resume(c, c.Caller) })

	serve(s, ops.PreviewDisposal, writes, func(c call, d desk.Disposal) (record.FindingStatus, error) {
		return c.Desk.PreviewDisposal(c, c.Caller, d)
	})
	serve(s, ops.Dispose, writes, func(c call, d desk.Disposal) (gate.Decision, error) { return c.Desk.Dispose(c, c.Caller, d) })
	serve(s, ops.AddDefect, ledger, func(c call, in ops.NewDefect) (*record.Defect, error) {
		return c.Desk.AddDefect(c, c.Caller, in.Title, in.Detail)
	})
	serve(s, ops.Defect, reads, func(c call, in ops.ID) (*record.Defect, error) { return c.Desk.Defect(c, in.ID) })

	serve(s, ops.NoteChecks, writes, func(c call, in ops.Ran) (*record.Checks, error) {
		return c.Desk.NoteChecks(c, c.Caller, in.Proposal, in.Results)
	})
	serve(s, ops.GreenChecks, writes, func(c call, p record.Proposal) (*record.Checks, error) { return c.Desk.GreenChecks(c, p) })
	serve(s, ops.DecideLanding, writes, func(c call, l desk.Landing) (gate.Decision, error) { return c.Desk.DecideLanding(c, l) })
	serve(s, ops.DecideLandingPush, writes, func(c call, l desk.Landing) (gate.Decision, error) { return c.Desk.DecideLandingPush(c, c.Caller, l) })
	s.seatRoutes()
}

func (s *Server) seatRoutes() {
	serve(s, ops.Roster, ledger, func(c call, _ ops.None) (roster.Roster, error) { return c.Desk.Roster(c) })
	serve(s, ops.Brief, reads, func(c call, in ops.ID) (string, error) { return c.Desk.Brief(c, in.ID) })
	serve(s, ops.PreviewGrant, ledger, func(c call, g desk.Grant) (record.Member, error) { return c.Desk.PreviewGrant(c, c.Caller, &g) })
	serve(s, ops.Join, reads, swept(func(c call, in ops.Roles) (record.Member, error) { return c.Desk.Join(c, c.Caller, in.Roles) }))
	serve(s, ops.Leave, reads, swept(func(c call, in ops.ID) (record.Member, error) { return c.Desk.Leave(c, c.Caller, in.ID) }))
	serve(s, ops.Grant, reads, swept(func(c call, g desk.Grant) (record.Member, error) { return c.Desk.Grant(c, c.Caller, g) }))
	serve(s, ops.Attend, reads, func(c call, in ops.Seq) (ops.None, error) { return ops.None{}, c.Attend(c, in.Seq) })
	serve(s, ops.Verdict, reads, func(c call, v desk.Verdict) (recorded desk.Recorded, err error) {
		if v.PolicyCommit, err = c.PolicyCommit(c); err != nil {
			return recorded, err
		}
		if recorded, err = c.Desk.Verdict(c, c.Caller, v); recorded.Owed {
			_ = c.RerouteReviews(c) // As in swept.
		}
		return recorded, err
	})
}

func (c call) secrets(scan record.Scan, trial bool) (gate.Decision, error) {
	if !git.IsID(scan.Head) || len(scan.Hits) == 0 {
		return gate.Decision{}, errors.New("a scan has hits, and the full object id of their head; give head as git rev-parse prints it")
	}
	trunk, err := c.PolicyCommit(c)
	if err != nil {
		return gate.Decision{}, err
	}
	return c.Desk.NoteSecrets(c, c.Caller, desk.Sighting{Scan: scan, PolicyCommit: trunk, Trial: trial})
}

// swept moves waiting reviews on after a change to the roster. The change stands if that fails, and a job does it again.
func swept[In any](change func(call, In) (record.Member, error)) func(call, In) (record.Member, error) {
	return func(c call, in In) (record.Member, error) {
		m, err := change(c, in)
		if err == nil {
			_ = c.RerouteReviews(c)
		}
		return m, err
	}
}

// stopOf ends a wait when its caller has gone or the server is shutting down.
func (s *Server) stopOf(c call) <-chan struct{} {
	stop := make(chan struct{})
	go func() {
		defer close(stop)
		select {
		case <-c.Done():
		case <-s.stopping:
		}
	}()
	return stop
}
