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

// A caller who names the tips that the server knows is believed for a while. One who names others, or
// who writes, has the upstream asked.
const (
	believed = 10 * time.Second
	doubted  = 0
)

// Session is one call on one project, by one token's holder. It is for one goroutine.
type Session struct {
	Desk    *desk.Desk
	Reports report.Reader
	Caller  record.Caller

	team    *Server
	project *project
	store   *git.Store
	began   time.Time
	hasTurn bool
}

// Reaches refuses a token of another project, whether or not this one exists.
func Reaches(token ops.Token, project string) error {
	if token.Scope != record.ScopeAdmin && token.Project != strings.ToLower(project) {
		return &ops.Problem{Status: http.StatusForbidden, Detail: "this token is for the project " + token.Project + " alone; run seconder login with one for this project"}
	}
	return nil
}

// Open opens a project for a token that reaches it.
func (t *Server) Open(ctx context.Context, token ops.Token, name string) (*Session, error) {
	if err := Reaches(token, name); err != nil {
		return nil, err
	}
	p, err := t.open(ctx, "name", strings.ToLower(name))
	if err != nil {
		return nil, err
	}
	return t.visit(p, seatOf(token))
}

func (t *Server) visit(p *project, caller record.Caller) (*Session, error) {
	store, err := p.store()
	if err != nil {
		return nil, err
	}
	store.Shared = p
	v := &Session{Desk: desk.New(store, p.book), Caller: caller, team: t, project: p, store: store, began: time.Now()}
	v.Desk.Tracker = func(ctx context.Context, id string) (string, error) { return tracker.LookUp(ctx, p.dir, id) }
	v.Reports = report.Reader{Store: store, Ledger: p.book, Current: func(ctx context.Context, c *record.Candidate) (record.Proposal, error) {
		tips, err := p.branches(ctx, v.began.Add(-time.Second))
		if err != nil {
			return c.Proposal, err
		}
		return report.Reaim(c, func(to *record.Proposal) error { to.Tip, to.PolicyCommit = tips[to.Target], tips[p.Target]; return nil })
	}}
	return v, nil
}

// Close ends the visit's processes, and drops the objects that it received and did not keep.
func (v *Session) Close() error {
	if v.hasTurn {
		<-v.team.turns
	}
	return v.store.Close()
}

// Settings returns the project's.
func (v *Session) Settings() ops.Project { return v.project.Project }

// Turn waits until the call may start git.
func (v *Session) Turn(ctx context.Context) error {
	if v.hasTurn {
		return nil
	}
	select {
	case v.team.turns <- struct{}{}:
		v.hasTurn = true
		return nil
	case <-ctx.Done():
		return unavailable("the server is too busy; try again")
	}
}

// SupposeVendor takes an author's word for its vendor where the token names none. That can only keep a reviewer away.
func (v *Session) SupposeVendor(vendor string) {
	if v.Caller.Kind == record.CallerAgent && v.Caller.Vendor == "" && cleanName("vendor", &vendor) == nil {
		v.Caller.Vendor = vendor
	}
}

// PolicyCommit returns where the project's target stands now.
func (v *Session) PolicyCommit(ctx context.Context) (string, error) {
	tips, err := v.project.branches(ctx, v.began)
	return tips[v.project.Target], err
}

// Target returns the recorded target. It is unpublished while the upstream lacks it.
func (v *Session) Target(ctx context.Context) (record.Target, error) {
	trunk, err := v.PolicyCommit(ctx)
	return record.Target{Branch: v.project.Target, Published: trunk != ""}, err
}

// SetTips replaces the tips that a caller gave with the upstream's own. With fresh, those are asked for anew.
func (v *Session) SetTips(ctx context.Context, changes []*record.Proposal, fresh bool) error {
	p, age := v.project, believed
	if fresh || v.Caller.Token == record.ScopeHook {
		age = doubted
	}
	tips, err := p.branches(ctx, v.began.Add(-age))
	if err != nil {
		return err
	}
	p.refresh(believed / 2)
	for _, c := range changes {
		if err := wellFormed(c); err != nil {
			return err
		}
		if c.PolicyCommit != tips[p.Target] || c.Tip != tips[c.Target] {
			// Tips that are new to the server may be a moment old. Callers who stay behind share a fetch each second.
			named, since := [2]string{c.Tip, c.PolicyCommit}, v.began
			if v.team.behind.Contains(named) {
				since = since.Add(-time.Second)
			}
			if tips, err = p.branches(ctx, since); err != nil {
				return err
			}
			v.team.behind.Add(named, struct{}{})
		}
	}
	for _, c := range changes {
		// The hook has the last word, and so is never answered about another push than the one that it asked about.
		if v.Caller.Token == record.ScopeHook && (c.Tip != tips[c.Target] || c.PolicyCommit != tips[p.Target]) {
			return errors.New("the branch is not where the project's upstream has it; push again, and if this goes on check that the hook's token is for this repository's project")
		}
		c.Tip, c.PolicyCommit = tips[c.Target], tips[p.Target]
		if c.Owner == "" || fresh && v.Caller.Token != record.ScopePerson && v.Caller.Token != record.ScopeLead {
			c.Owner = v.Caller.User
		}
	}
	return nil
}

func wellFormed(p *record.Proposal) error {
	ids := []string{p.Start, p.Tip, p.PolicyCommit}
	if p.Rewrite != nil {
		ids = append(ids, p.Rewrite.Replaces)
	}
	if !git.IsID(p.Head) || slices.ContainsFunc(ids, func(id string) bool { return id != "" && !git.IsID(id) }) {
		return errors.New("a change is named by full object ids; give head as git rev-parse prints it")
	} else if !strings.HasPrefix(p.Target, "refs/heads/") {
		return errors.New("a change's target is a branch's full name, such as refs/heads/main")
	} else if len(p.Summary)+len(p.Evidence)+len(p.Issue)+len(p.Branch)+len(p.Target)+len(p.Owner) > 1<<20 {
		return errors.New("the summary and the evidence are over the limit of 1 MiB; shorten them")
	}
	return nil
}

// Receive makes sure that the server has the changes' commits, from the pack if there is one.
func (v *Session) Receive(ctx context.Context, changes []*record.Proposal, pack []byte) error {
	if err := v.Turn(ctx); err != nil {
		return err
	}
	if len(pack) > 0 {
		if err := v.store.Receive(ctx, pack); err != nil {
			return err
		}
	}
	// A commit that a client has yet to send is no reason to ask the upstream.
	v.store.Shared = nil
	defer func() { v.store.Shared = v.project }()
	lacks := func(c *record.Proposal) bool {
		head, _ := v.store.Has(ctx, c.Head)
		start, _ := v.store.Has(ctx, c.Start)
		return !head || !start
	}
	if !slices.ContainsFunc(changes, lacks) {
		return nil
	} else if err := v.project.Sync(ctx); err != nil || !slices.ContainsFunc(changes, lacks) {
		return err
	} else if len(pack) > 0 {
		return errors.New("the pack lacks the change's commits, and nothing was stored; run git fsck, and try again")
	}
	return &ops.Problem{Status: http.StatusConflict, Detail: "the server lacks the change's commits; send the request again with a pack",
		Have: []string{changes[0].Tip, changes[0].PolicyCommit}}
}

// Audit audits the upstream's target. The caller's sightings say when work landed, and shape only its own report.
func (v *Session) Audit(ctx context.Context, req audit.Request) (report audit.Report, err error) {
	if req.Tip, err = v.PolicyCommit(ctx); err != nil {
		return report, err
	}
	for _, id := range []string{req.From, req.To} {
		if present, _ := v.store.Has(ctx, id); !present {
			return report, fmt.Errorf("%.64q is no commit of the project's upstream; see git log", id)
		}
	}
	req.Sightings = slices.DeleteFunc(req.Sightings, func(s git.Sighting) bool { return !git.IsID(s.Commit) || req.Now.IsZero() })
	for i, s := range req.Sightings {
		req.Sightings[i].Before = s.Before.Add(v.began.Sub(req.Now))
	}
	return audit.Run(ctx, v.store, v.project.book, req)
}
