package desk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/sys/ledger"
	"seconder/internal/sys/secret"
)

// Disposal asks to set a finding aside, with exactly one of Defect and Wrong.
type Disposal struct {
	// Proposal is a change that the finding bears on.
	Proposal record.Proposal `json:"proposal"`
	Finding  string          `json:"finding"`
	Defect   string          `json:"defect,omitempty"`
	Wrong    string          `json:"wrong,omitempty"`
	// AsOf, if set, refuses the disposal after any news of the change since that revision.
	AsOf int64 `json:"as_of,omitempty"`
}

// Raised returns the review that raised a finding.
func (d *Desk) Raised(ctx context.Context, finding string) (*record.Review, error) {
	found, err := d.ledger.Latest(ctx, 8, findingKey(finding))
	if err != nil {
		return nil, err
	}
	for _, r := range slices.Backward(record.All[*record.Review](found)) {
		if slices.ContainsFunc(r.Findings, func(f record.Finding) bool { return f.ID == finding }) {
			return r, nil
		}
	}
	return nil, UnknownError{Kind: "finding", ID: finding, Cure: "list them with seconder show"}
}

// PreviewDisposal refuses what Dispose would, and returns the finding.
func (d *Desk) PreviewDisposal(ctx context.Context, by record.Caller, ask Disposal) (record.FindingStatus, error) {
	if _, err := d.disposedTo(ctx, ask); err != nil {
		return record.FindingStatus{}, err
	}
	_, f, err := d.weighDisposal(ctx, by, ask)
	return f, err
}

// Dispose records a finding as a known defect or as wrong, and returns the decision that follows.
func (d *Desk) Dispose(ctx context.Context, by record.Caller, ask Disposal) (gate.Decision, error) {
	raised, err := d.Raised(ctx, ask.Finding)
	if err != nil {
		return gate.Decision{}, err
	}
	defect, err := d.disposedTo(ctx, ask)
	if err != nil {
		return gate.Decision{}, err
	}
	return retry(func() (gate.Decision, error) {
		c, _, err := d.weighDisposal(ctx, by, ask)
		if err != nil {
			return gate.Decision{}, err
		}
		disposal := &record.Disposal{
			Meta: ledger.NewMeta("p"), Thread: raised.Thread, Finding: ask.Finding, Defect: defect.ID,
			Wrong: secret.Redact(strings.TrimSpace(ask.Wrong)), By: by,
		}
		// A defect from the tracker is not in the ledger, so its title is kept here.
		if defect.Seq == 0 {
			disposal.Title = defect.Title
		}
		if err := d.ledger.Append(ctx, c.Guard, inThread(raised.Thread, disposal)); err != nil {
			return gate.Decision{}, err
		}
		return d.Decide(ctx, ask.Proposal)
	})
}

// disposedTo returns the defect that a disposal names, or an empty one for a finding that is called wrong.
func (d *Desk) disposedTo(ctx context.Context, ask Disposal) (*record.Defect, error) {
	switch {
	case ask.Defect != "" && ask.Wrong != "":
		return nil, errors.New("a finding is a defect or wrong, not both; give one of --defect and --wrong")
	case ask.Defect != "":
		return d.Defect(ctx, ask.Defect)
	}
	return &record.Defect{}, checkReason("--wrong", ask.Wrong)
}

// weighDisposal returns the case and the finding, or refuses a disposal that the caller may not make.
func (d *Desk) weighDisposal(ctx context.Context, by record.Caller, ask Disposal) (*facts.Case, record.FindingStatus, error) {
	var none record.FindingStatus
	c, err := d.gather(ctx, ask.Proposal)
	if err != nil {
		return nil, none, err
	}
	if ask.AsOf > 0 && newsSince(c, ask.AsOf) {
		return nil, none, ErrOvertaken
	}
	findings := c.Decide().Findings
	i := slices.IndexFunc(findings, func(f record.FindingStatus) bool { return f.ID == ask.Finding })
	if i < 0 {
		return nil, none, fmt.Errorf("%s holds nothing any more, since its work has landed; see seconder log", ask.Finding)
	}
	f := findings[i]
	if by.IsPerson() {
		return c, f, nil
	}
	harsh := c.Rules.Review.Harsh
	switch {
	case f.State == record.Disputed:
		return c, f, RequirePerson(by, "dispose of a finding that its reviewer raised again")
	case f.Place == record.InHistory && ask.Defect != "":
		return c, f, fmt.Errorf("%s quotes an earlier commit, which a push publishes for good, so it cannot be left for later; "+
			"squash the commits, or amend that one", f.ID)
	case harsh && ask.Defect == "":
		return c, f, errors.New("with review.harsh, only a person can call a finding wrong; " +
			"fix it, or record it with seconder defect add and use --defect")
	case f.State == record.Disposed && (f.Disposal.By.IsPerson() || !harsh || f.Disposal.Defect != ""):
		return c, f, fmt.Errorf("%s is disposed of already; run seconder review", f.ID)
	}
	return c, f, nil
}
