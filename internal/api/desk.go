package api

import (
	"context"
	"errors"
	"time"

	"seconder/internal/coverage"
	"seconder/internal/desk"
	"seconder/internal/gate"
	"seconder/internal/git"
	"seconder/internal/record"
	"seconder/internal/wire"
)

func (s *Server) deskRoutes() {
	serve(s, wire.Decide, ledger, func(c call, p record.Proposal) (gate.Decision, error) { return c.Decide(c, p, c.pack) })
	serve(s, wire.Submit, writes, func(c call, p record.Proposal) (desk.Receipt, error) {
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
	serve(s, wire.Pass, writes, func(c call, p record.Proposal) (gate.Decision, error) { return c.Desk.Pass(c, c.Caller, p) })
	serve(s, wire.NoteSecrets, reads, func(c call, scan record.Scan) (gate.Decision, error) { return c.secrets(scan, false) })
	serve(s, wire.WeighSecrets, reads, func(c call, scan record.Scan) (gate.Decision, error) { return c.secrets(scan, true) })
	serve(s, wire.Made, reads, func(c call, p record.Proposal) (bool, error) { return c.Desk.Made(c, c.Caller, p) })
	serve(s, wire.Progress, ledger, func(c call, w wire.Wait) (wire.Waited, error) { return c.Progress(c, w, s.stopOf(c)) })
	serve(s, wire.NoteCommit, ledger, func(c call, in wire.Commit) (wire.None, error) {
		c.SupposeVendor(c.vendor)
		return wire.None{}, c.Desk.NoteCommit(c, c.Caller, in.Commit, in.Sketch)
	})
	serve(s, wire.Target, ledger, func(c call, _ wire.None) (record.Target, error) { return c.Target(c) })
	serve(s, wire.Candidate, ledger, func(c call, in wire.ID) (*record.Candidate, error) { return c.Desk.Candidate(c, in.ID) })
	serve(s, wire.Raised, ledger, func(c call, in wire.ID) (*record.Review, error) { return c.Desk.Raised(c, in.ID) })

	serve(s, wire.PreviewAct, writes, func(c call, a desk.Act) (desk.Preview, error) { return c.Desk.Preview(c, c.Caller, a) })
	serve(s, wire.Act, writes, func(c call, a desk.Act) (gate.Decision, error) { return c.Desk.Act(c, c.Caller, a) })
	serve(s, wire.Forget, reads, func(c call, in wire.ID) (desk.Forgot, error) {
		// A large database takes longer to write anew than a caller waits.
		return c.Desk.Forget(context.WithoutCancel(c), c.Caller, in.ID)
	})
	serve(s, wire.Paused, ledger, func(c call, _ wire.None) (*record.Exception, error) { return c.Desk.Paused(c) })
	serve(s, wire.Pause, ledger, func(c call, in wire.NewPause) (*record.Exception, error) {
		return c.Desk.Pause(c, c.Caller, time.Duration(in.Milliseconds)*time.Millisecond, in.Reason)
	})
	serve(s, wire.Resume, ledger, func(c call, _ wire.None) (*record.Exception, error) { return c.Desk.Resume(c, c.Caller) })

	serve(s, wire.PreviewDisposal, writes, func(c call, d desk.Disposal) (record.FindingStatus, error) {
		return c.Desk.PreviewDisposal(c, c.Caller, d)
	})
	serve(s, wire.Dispose, writes, func(c call, d desk.Disposal) (gate.Decision, error) { return c.Desk.Dispose(c, c.Caller, d) })
	serve(s, wire.AddDefect, ledger, func(c call, in wire.NewDefect) (*record.Defect, error) {
		return c.Desk.AddDefect(c, c.Caller, in.Title, in.Detail)
	})
	serve(s, wire.Defect, reads, func(c call, in wire.ID) (*record.Defect, error) { return c.Desk.Defect(c, in.ID) })

	serve(s, wire.NoteChecks, writes, func(c call, in wire.Ran) (*record.Checks, error) {
		return c.Desk.NoteChecks(c, c.Caller, in.Proposal, in.Results)
	})
	serve(s, wire.GreenChecks, writes, func(c call, p record.Proposal) (*record.Checks, error) { return c.Desk.GreenChecks(c, p) })
	serve(s, wire.DecideLanding, writes, func(c call, l desk.Landing) (gate.Decision, error) { return c.Desk.DecideLanding(c, l) })
	serve(s, wire.PassLanding, writes, func(c call, l desk.Landing) (gate.Decision, error) { return c.Desk.PassLanding(c, c.Caller, l) })
	s.seatRoutes()
}

func (s *Server) seatRoutes() {
	serve(s, wire.Roster, ledger, func(c call, _ wire.None) (coverage.Roster, error) { return c.Desk.Roster(c) })
	serve(s, wire.Brief, reads, func(c call, in wire.ID) (string, error) { return c.Desk.Brief(c, in.ID) })
	serve(s, wire.PreviewGrant, ledger, func(c call, g desk.Grant) (record.Member, error) { return c.Desk.PreviewGrant(c, c.Caller, &g) })
	serve(s, wire.Join, reads, swept(func(c call, in wire.Roles) (record.Member, error) { return c.Desk.Join(c, c.Caller, in.Roles) }))
	serve(s, wire.Leave, reads, swept(func(c call, in wire.ID) (record.Member, error) { return c.Desk.Leave(c, c.Caller, in.ID) }))
	serve(s, wire.Grant, reads, swept(func(c call, g desk.Grant) (record.Member, error) { return c.Desk.Grant(c, c.Caller, g) }))
	serve(s, wire.Attend, reads, func(c call, in wire.Seq) (wire.None, error) { return wire.None{}, c.Attend(c, in.Seq) })
	serve(s, wire.Verdict, reads, func(c call, v desk.Verdict) (recorded desk.Recorded, err error) {
		if v.Trunk, err = c.Trunk(c); err != nil {
			return recorded, err
		}
		if recorded, err = c.Desk.Verdict(c, c.Caller, v); recorded.Owed {
			_ = c.Sweep(c) // As in swept.
		}
		return recorded, err
	})
}

func (c call) secrets(scan record.Scan, trial bool) (gate.Decision, error) {
	if !git.IsID(scan.Head) || len(scan.Hits) == 0 {
		return gate.Decision{}, errors.New("a scan has hits, and the full object id of their head; give head as git rev-parse prints it")
	}
	trunk, err := c.Trunk(c)
	if err != nil {
		return gate.Decision{}, err
	}
	return c.Desk.NoteSecrets(c, c.Caller, desk.Sighting{Scan: scan, Trunk: trunk, Trial: trial})
}

// swept moves waiting reviews on after a change to the roster. The change stands if that fails, and a job does it again.
func swept[In any](change func(call, In) (record.Member, error)) func(call, In) (record.Member, error) {
	return func(c call, in In) (record.Member, error) {
		m, err := change(c, in)
		if err == nil {
			_ = c.Sweep(c)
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
