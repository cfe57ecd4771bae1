package api

import (
	"context"
	"errors"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/audit"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/report"
	"seconder/internal/server"
	"seconder/internal/sys/git"
)

// call is one request to a project.
type call struct {
	context.Context
	*server.Session
	pack   []byte
	vendor string
}

type callKey struct{}

// run calls an operation's own handler, as the caller that the session has by now.
func run[In, Out any](c call, op ops.Op[In, Out], in In) (Out, error) {
	return op.Handle(c, ops.Session{Desk: c.Desk, Reports: c.Reports, Caller: c.Caller}, in)
}

// Attend implements ops.Host.
func (s *Server) Attend(ctx context.Context, a ops.Arrival, work func(context.Context, ops.Session) error) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	session, err := s.backend.Open(ctx, tokenOf(ctx), a.Project)
	if err != nil {
		return problem(ctx, err)
	}
	defer session.Close()
	if err := prepare(ctx, session, a); err != nil {
		return problem(ctx, err)
	}
	c := call{Context: ctx, Session: session, pack: a.Pack, vendor: a.Vendor}
	err = work(context.WithValue(ctx, callKey{}, c), ops.Session{Desk: c.Desk, Reports: c.Reports, Caller: c.Caller})
	return problem(ctx, err)
}

// prepare gives the changes their real tips, and gets their commits if the route needs them.
func prepare(ctx context.Context, session *server.Session, a ops.Arrival) error {
	if len(a.Changes) > 0 || a.Needs == ops.FreshTips {
		if err := session.SetTips(ctx, a.Changes, a.Needs == ops.FreshTips); err != nil {
			return err
		}
	}
	if a.Needs == ops.OnlyLedger {
		return nil
	}
	return session.Receive(ctx, a.Changes, a.Pack)
}

// handledBy returns an operation with a handler of the server's own.
func handledBy[In, Out any](op ops.Op[In, Out], work func(call, In) (Out, error)) ops.Servable {
	op.Handle = func(ctx context.Context, _ ops.Session, in In) (Out, error) {
		return work(ctx.Value(callKey{}).(call), in)
	}
	return op
}

// projectRoutes serves the table of operations. Where a server must do more than a clone does,
// a handler of its own takes the place of the one in the table.
func (s *Server) projectRoutes() {
	served := map[string]bool{}
	for _, op := range append(s.ownHandlers(), ops.Table()...) {
		if !served[op.Key()] {
			served[op.Key()] = true
			op.Serve(s.api, s)
		}
	}
}

func (s *Server) ownHandlers() []ops.Servable {
	return []ops.Servable{
		handledBy(ops.Decide, func(c call, p record.Proposal) (gate.Decision, error) { return c.Decide(c, p, c.pack) }),
		handledBy(ops.Target, func(c call, _ ops.None) (record.Target, error) { return c.Target(c) }),
		handledBy(ops.Progress, func(c call, w ops.Wait) (ops.Waited, error) { return c.Progress(c, w, s.stopOf(c)) }),
		handledBy(ops.Revision, func(c call, w ops.Watch) (ops.Seq, error) { return c.Revision(c, w, s.stopOf(c)) }),
		handledBy(ops.Attend, func(c call, in ops.Seq) (ops.None, error) { return ops.None{}, c.Attend(c, in.Seq) }),
		handledBy(ops.Audit, func(c call, req audit.Request) (audit.Report, error) { return c.Audit(c, req) }),
		handledBy(ops.Submit, submit),
		handledBy(ops.NoteCommit, noteCommit),
		handledBy(ops.Verdict, verdict),
		handledBy(ops.Latest, latest),
		handledBy(ops.Forget, forget),
		ofScan(ops.NoteSecrets), ofScan(ops.WeighSecrets),
		thenReroute(ops.Join), thenReroute(ops.Leave), thenReroute(ops.Grant),
		handledBy(ops.Stats, afterFetch(ops.Stats)),
		ofCandidate(ops.Show), ofCandidate(ops.Evidence), ofCandidate(ops.Patch), ofCandidate(ops.Packet),
	}
}

func submit(c call, p record.Proposal) (desk.Receipt, error) {
	c.SupposeVendor(c.vendor)
	// A lead names another's clone only to waive. Its own work could leave its thread under a false name.
	if !c.Caller.IsPerson() {
		p.Owner = c.Caller.User
	}
	receipt, err := run(c, ops.Submit, p)
	if receipt.Assignment != "" {
		_, _ = c.Route(c, receipt.Assignment) // Its job does the same, a moment later.
	}
	return receipt, err
}

func noteCommit(c call, in ops.Commit) (ops.None, error) {
	c.SupposeVendor(c.vendor)
	return run(c, ops.NoteCommit, in)
}

func verdict(c call, v desk.Verdict) (desk.Recorded, error) {
	tip, err := c.PolicyCommit(c)
	if err != nil {
		return desk.Recorded{}, err
	}
	v.PolicyCommit = tip
	recorded, err := run(c, ops.Verdict, v)
	if recorded.Owed {
		_ = c.RerouteReviews(c) // The verdict stands if that fails, and a job does it again.
	}
	return recorded, err
}

// latest lets only a person look for the work of another holder.
func latest(c call, search report.Search) (*record.Candidate, error) {
	if search.Owner == "" || !c.Caller.IsPerson() {
		search.Owner = c.Caller.User
	}
	return run(c, ops.Latest, search)
}

// forget goes on without its caller, since a large database takes longer to write anew than a caller waits.
func forget(c call, in ops.ID) (desk.Forgot, error) {
	c.Context = context.WithoutCancel(c.Context)
	return run(c, ops.Forget, in)
}

// ofScan checks a caller's scan, and has it judged by the policy that the upstream has.
func ofScan(op ops.Op[ops.Found, gate.Decision]) ops.Servable {
	return handledBy(op, func(c call, found ops.Found) (gate.Decision, error) {
		if !git.IsID(found.Head) || len(found.Hits) == 0 {
			return gate.Decision{}, errors.New("a scan has hits, and the full object id of their head; give head as git rev-parse prints it")
		}
		tip, err := c.PolicyCommit(c)
		if err != nil {
			return gate.Decision{}, err
		}
		found.PolicyCommit = tip
		return run(c, op, found)
	})
}

// thenReroute moves waiting reviews on after a change to the roster. The change stands if that fails, and a job does it again.
func thenReroute[In any](op ops.Op[In, record.Member]) ops.Servable {
	return handledBy(op, func(c call, in In) (record.Member, error) {
		member, err := run(c, op, in)
		if err != nil {
			return member, err
		}
		_ = c.RerouteReviews(c)
		return member, nil
	})
}

// afterFetch first asks the upstream where its branches stand, for a report that says what has landed.
func afterFetch[In, Out any](op ops.Op[In, Out]) func(call, In) (Out, error) {
	return func(c call, in In) (Out, error) {
		if _, err := c.PolicyCommit(c); err != nil {
			var none Out
			return none, err
		}
		return run(c, op, in)
	}
}

// ofCandidate is afterFetch for a report on one candidate. An id that names none is refused without a fetch.
func ofCandidate[Out any](op ops.Op[ops.ID, Out]) ops.Servable {
	return handledBy(op, func(c call, in ops.ID) (Out, error) {
		if _, err := c.Desk.Candidate(c, in.ID); err != nil {
			var none Out
			return none, err
		}
		return afterFetch(op)(c, in)
	})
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
