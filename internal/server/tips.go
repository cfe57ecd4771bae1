package server

import (
	"context"
	"errors"
	"strings"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/desk/report"
	"seconder/internal/sys/git"
)

// believed is how old the server's tips may be for a caller who names the same tips. For a caller who names
// other tips, or who writes, the upstream is asked anew.
const believed = 10 * time.Second

// namedTips are the tips that a caller gave with a change.
type namedTips struct{ tip, policyCommit string }

// PolicyCommit returns where the project's target stands now.
func (s *Session) PolicyCommit(ctx context.Context) (string, error) {
	tips, err := s.project.branches(ctx, s.began)
	return tips[s.project.Target], err
}

// Target returns the recorded target. It is unpublished while the upstream lacks it.
func (s *Session) Target(ctx context.Context) (record.Target, error) {
	tip, err := s.PolicyCommit(ctx)
	return record.Target{Branch: s.project.Target, Published: tip != ""}, err
}

// current returns a candidate's proposal against the tips that the upstream has now.
func (s *Session) current(ctx context.Context, c *record.Candidate) (record.Proposal, error) {
	tips, err := s.project.branches(ctx, s.began.Add(-time.Second))
	if err != nil {
		return c.Proposal, err
	}
	return report.Reaim(c, func(to *record.Proposal) error {
		to.Tip, to.PolicyCommit = tips[to.Target], tips[s.project.Target]
		return nil
	})
}

// SetTips replaces the tips that a caller gave with those of the upstream. With fresh, the upstream is asked anew,
// and only a person or a lead can name another holder as the owner.
func (s *Session) SetTips(ctx context.Context, changes []*record.Proposal, fresh bool) error {
	tips, err := s.tipsFor(ctx, changes, fresh)
	if err != nil {
		return err
	}
	mayNameOwner := !fresh || s.Caller.Token == record.ScopePerson || s.Caller.Token == record.ScopeLead
	for _, c := range changes {
		// The hook has the last word, and so is never answered about another push than the one that it asked about.
		if s.Caller.Token == record.ScopeHook && !s.agrees(c, tips) {
			return errors.New("the branch is not where the project's upstream has it; push again, " +
				"and if this goes on check that the hook's token is for this repository's project")
		}
		c.Tip, c.PolicyCommit = tips[c.Target], tips[s.project.Target]
		if c.Owner == "" || !mayNameOwner {
			c.Owner = s.Caller.User
		}
	}
	return nil
}

// tipsFor returns tips that are recent enough to judge the changes by. It refuses a change that is not well formed.
func (s *Session) tipsFor(ctx context.Context, changes []*record.Proposal, fresh bool) (map[string]string, error) {
	since := s.began.Add(-believed)
	if fresh || s.Caller.Token == record.ScopeHook {
		since = s.began
	}
	tips, err := s.project.branches(ctx, since)
	if err != nil {
		return nil, err
	}
	s.project.refresh(believed / 2)
	for _, c := range changes {
		if err := wellFormed(c); err != nil {
			return nil, err
		}
		if s.agrees(c, tips) {
			continue
		}
		// Tips that are new to the server may be a moment old. Callers who stay behind share a fetch each second.
		named := namedTips{tip: c.Tip, policyCommit: c.PolicyCommit}
		since = s.began
		if s.server.behind.Contains(named) {
			since = since.Add(-time.Second)
		}
		tips, err = s.project.branches(ctx, since)
		if err != nil {
			return nil, err
		}
		s.server.behind.Add(named, struct{}{})
	}
	return tips, nil
}

// agrees reports whether a change names the tips that the upstream has.
func (s *Session) agrees(c *record.Proposal, tips map[string]string) bool {
	return c.Tip == tips[c.Target] && c.PolicyCommit == tips[s.project.Target]
}

func wellFormed(p *record.Proposal) error {
	switch {
	case !hasFullIDs(p):
		return errors.New("a change is named by full object ids; give head as git rev-parse prints it")
	case !strings.HasPrefix(p.Target, "refs/heads/"):
		return errors.New("a change's target is a branch's full name, such as refs/heads/main")
	case len(p.Summary)+len(p.Evidence)+len(p.Issue)+len(p.Branch)+len(p.Target)+len(p.Owner) > 1<<20:
		return errors.New("the summary and the evidence are over the limit of 1 MiB; shorten them")
	}
	return nil
}

func hasFullIDs(p *record.Proposal) bool {
	optional := []string{p.Start, p.Tip, p.PolicyCommit}
	if p.Rewrite != nil {
		optional = append(optional, p.Rewrite.Replaces)
	}
	for _, id := range optional {
		if id != "" && !git.IsID(id) {
			return false
		}
	}
	return git.IsID(p.Head)
}
