package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/core/review"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/roster"
	"seconder/internal/sys/secret"
)

// Packet is what a standing reviewer is handed with a candidate.
type Packet struct {
	Target  string   `json:"target"`
	Base    string   `json:"base"`
	Head    string   `json:"head"`
	Files   []string `json:"files"`
	Message string   `json:"message"`
	// Summary and Evidence are the author's claims.
	Summary  string `json:"summary"`
	Evidence string `json:"evidence"`
	// Transient is the patch of what the commits add and later remove, which the stored patch lacks.
	Transient string `json:"passing,omitempty"`
	// Findings are those of earlier rounds.
	Findings []record.FindingStatus `json:"findings"`
	Harsh    bool                   `json:"harsh"`
}

// Packet describes a stored candidate to a reviewer.
func (r Reader) Packet(ctx context.Context, c *record.Candidate) (*Packet, gate.Decision, error) {
	found, err := facts.Gather(ctx, r.Store, r.Ledger, c.Proposal, time.Now())
	if err != nil {
		return nil, gate.Decision{}, err
	}
	d := found.Decide()
	p := &Packet{Target: c.Proposal.Target, Base: c.Base, Head: c.Head, Files: record.Paths(c.Files), Message: c.Message,
		Findings: append([]record.FindingStatus{}, review.Gravest(d.Findings)...), Harsh: d.Harsh}
	p.Summary, p.Evidence = d.Plan.Link.Account(found.Facts.Records)
	transient, err := r.transient(ctx, c)
	if err != nil {
		return nil, d, err
	}
	for _, f := range transient {
		p.Transient += f.Text
	}
	return p, d, nil
}

// transient returns what a candidate's commits add and later remove.
func (r Reader) transient(ctx context.Context, c *record.Candidate) ([]patch.File, error) {
	if len(c.Transient)+len(c.Fleeting) == 0 || c.Forgotten != nil {
		return nil, nil
	}
	change, err := facts.Stored(ctx, r.Store, c)
	if err != nil {
		return nil, err
	}
	text, err := change.Text(ctx)
	if err != nil {
		return nil, err
	}
	secrets, err := facts.SecretsAround(ctx, r.Store, c.Span)
	if err != nil {
		return nil, err
	}
	mask := secret.Redactor(secrets)
	files := slices.Clone(text.Transient)
	for i := range files {
		files[i].Text = mask(files[i].Text)
	}
	return files, nil
}

// StoredPatch returns a candidate's patch, byte for byte but for its secrets.
func (r Reader) StoredPatch(ctx context.Context, c *record.Candidate) (string, error) {
	return r.Ledger.Text(ctx, c.Patch)
}

// reviews lists what a seat is asked to review: what was given to it, and what another has left unanswered.
func (r Reader) reviews(ctx context.Context, m *roster.Member) ([]Item, error) {
	open, err := roster.Assignments(ctx, r.Ledger)
	if err != nil {
		return nil, err
	}
	var items []Item
	for _, a := range open {
		records, err := r.thread(ctx, a.Thread)
		if err != nil {
			return nil, err
		}
		candidates := record.All[*record.Candidate](records)
		c := candidates[slices.IndexFunc(candidates, func(c *record.Candidate) bool { return c.ID == a.Candidate })]
		authors := gate.AuthorsOf(records, func(other *record.Candidate) bool {
			return other.ID == c.ID || c.StandsOn(other.ID) || slices.Contains(c.Inherits, other.ID)
		})
		claim := gate.Awaited(records, a.ID)
		if claim == nil || claim.Queued || !slices.ContainsFunc(a.By, m.Holds) || authors.Include(m.Caller) {
			continue
		}
		who := m.Reviewer()
		if claim.Reviewer != who {
			rules, err := facts.RulesAt(ctx, r.Store, a.Proposal.PolicyCommit)
			if err != nil {
				return nil, err
			}
			barred := !m.Caller.IsPerson() && authors.Bars(rules.Policy, who.Name, who.Vendor) != ""
			if time.Now().Before(claim.Until) || barred {
				continue
			}
		}
		packet, d, err := r.Packet(ctx, c)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", c.ID, err)
		}
		if len(d.Plan.Owes(who.Key(), "", 1)) == 0 {
			continue
		}
		item := itemOf(ForReviewer, c, claim.At)
		item.Packet = packet
		item.Yours = true
		item.Next = []string{
			"seconder show " + c.ID + " --brief",
			fmt.Sprintf("seconder verdict %s --patch-id %s --reply FILE", c.ID, c.PatchID),
		}
		items = append(items, item)
	}
	return items, nil
}
