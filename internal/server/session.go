package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/audit"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/report"
	"seconder/internal/sys/git"
	"seconder/internal/sys/tracker"
)

// Session is one call on one project, by one token's holder. It is for one goroutine.
type Session struct {
	Desk    *desk.Desk
	Reports report.Reader
	Caller  record.Caller

	server  *Server
	project *project
	store   *git.Store
	began   time.Time
	hasTurn bool
}

// Reaches refuses a token of another project, whether or not this one exists.
func Reaches(token ops.Token, project string) error {
	if token.Scope == record.ScopeAdmin || token.Project == strings.ToLower(project) {
		return nil
	}
	detail := "this token is for the project " + token.Project + " alone; run seconder login with one for this project"
	return &ops.Problem{Status: http.StatusForbidden, Detail: detail}
}

// Open opens a project for a token that reaches it.
func (s *Server) Open(ctx context.Context, token ops.Token, name string) (*Session, error) {
	if err := Reaches(token, name); err != nil {
		return nil, err
	}
	p, err := s.open(ctx, "name", strings.ToLower(name))
	if err != nil {
		return nil, err
	}
	return s.session(p, callerOf(token))
}

// ownSession opens a project by its id for the server's own work, which has no caller.
func (s *Server) ownSession(ctx context.Context, id string) (*Session, error) {
	p, err := s.open(ctx, "id", id)
	if err != nil {
		return nil, err
	}
	return s.session(p, record.Caller{})
}

func (s *Server) session(p *project, caller record.Caller) (*Session, error) {
	store, err := p.store()
	if err != nil {
		return nil, err
	}
	store.Shared = p
	session := &Session{Desk: desk.New(store, p.ledger), Caller: caller, server: s, project: p, store: store, began: time.Now()}
	session.Desk.Tracker = func(ctx context.Context, id string) (string, error) { return tracker.LookUp(ctx, p.dir, id) }
	session.Reports = report.Reader{Store: store, Ledger: p.ledger, Current: session.current}
	return session, nil
}

// Close ends the session's processes, and drops the objects that it received and did not keep.
func (s *Session) Close() error {
	if s.hasTurn {
		<-s.server.turns
	}
	return s.store.Close()
}

// Settings returns the settings of the project.
func (s *Session) Settings() ops.Project { return s.project.Project }

// Turn waits until the call may start git.
func (s *Session) Turn(ctx context.Context) error {
	if s.hasTurn {
		return nil
	}
	select {
	case s.server.turns <- struct{}{}:
		s.hasTurn = true
		return nil
	case <-ctx.Done():
		return unavailable("the server is too busy; try again")
	}
}

// SupposeVendor takes an author's word for its vendor where the token names none. That can only keep a reviewer away.
func (s *Session) SupposeVendor(vendor string) {
	if s.Caller.Kind != record.CallerAgent || s.Caller.Vendor != "" {
		return
	}
	if err := cleanName("vendor", &vendor); err != nil {
		return
	}
	s.Caller.Vendor = vendor
}

// Receive makes sure that the server has the changes' commits, from the pack if there is one.
func (s *Session) Receive(ctx context.Context, changes []*record.Proposal, pack []byte) error {
	if err := s.Turn(ctx); err != nil {
		return err
	}
	if len(pack) > 0 {
		if err := s.store.Receive(ctx, pack); err != nil {
			return err
		}
	}
	// A commit that a client has yet to send is no reason to ask the upstream.
	s.store.Shared = nil
	defer func() { s.store.Shared = s.project }()
	lacks := func(c *record.Proposal) bool {
		head, _ := s.store.Has(ctx, c.Head)
		start, _ := s.store.Has(ctx, c.Start)
		return !head || !start
	}
	if !slices.ContainsFunc(changes, lacks) {
		return nil
	}
	// Another server may have received the commits.
	if err := s.project.Sync(ctx); err != nil {
		return err
	}
	if !slices.ContainsFunc(changes, lacks) {
		return nil
	}
	if len(pack) > 0 {
		return errors.New("the pack lacks the change's commits, and nothing was stored; run git fsck, and try again")
	}
	return &ops.Problem{
		Status: http.StatusConflict,
		Detail: "the server lacks the change's commits; send the request again with a pack",
		Have:   []string{changes[0].Tip, changes[0].PolicyCommit},
	}
}

// Audit audits the upstream's target. The caller's sightings say when work landed, and shape only its own report.
func (s *Session) Audit(ctx context.Context, req audit.Request) (audit.Report, error) {
	tip, err := s.PolicyCommit(ctx)
	if err != nil {
		return audit.Report{}, err
	}
	req.Tip = tip
	for _, id := range []string{req.From, req.To} {
		if present, _ := s.store.Has(ctx, id); !present {
			return audit.Report{}, fmt.Errorf("%.64q is no commit of the project's upstream; see git log", id)
		}
	}
	req.Sightings = slices.DeleteFunc(req.Sightings, func(seen git.Sighting) bool { return !git.IsID(seen.Commit) || req.Now.IsZero() })
	// The caller's clock need not agree with the clock that dated the records.
	skew := s.began.Sub(req.Now)
	for i, seen := range req.Sightings {
		req.Sightings[i].Before = seen.Before.Add(skew)
	}
	return audit.Run(ctx, s.store, s.project.ledger, req)
}
