package desk

import (
	"cmp"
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
		disposal := &record.Disposal{Meta: ledger.NewMeta("p"), Thread: raised.Thread, Finding: ask.Finding, Defect: defect.ID,
			Wrong: secret.Redact(strings.TrimSpace(ask.Wrong)), By: by}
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

func (d *Desk) weighDisposal(ctx context.Context, by record.Caller, ask Disposal) (c *facts.Case, f record.FindingStatus, err error) {
	if c, err = d.gather(ctx, ask.Proposal); err != nil {
		return nil, f, err
	}
	if ask.AsOf > 0 && newsSince(c, ask.AsOf) {
		return nil, f, ErrOvertaken
	}
	findings := c.Decide().Findings
	i := slices.IndexFunc(findings, func(f record.FindingStatus) bool { return f.ID == ask.Finding })
	if i < 0 {
		return nil, f, fmt.Errorf("%s holds nothing any more, since its work has landed; see seconder log", ask.Finding)
	}
	switch f = findings[i]; {
	case by.IsPerson():
	case f.State == record.Disputed:
		err = RequirePerson(by, "dispose of a finding that its reviewer raised again")
	case f.Place == record.InHistory && ask.Defect != "":
		err = fmt.Errorf("%s quotes an earlier commit, which a push publishes for good, so it cannot be left for later; squash the commits, or amend that one", f.ID)
	case c.Rules.Review.Harsh && ask.Defect == "":
		err = errors.New("with review.harsh, only a person can call a finding wrong; fix it, or record it with seconder defect add and use --defect")
	case f.State == record.Disposed && (f.Disposal.By.IsPerson() || !c.Rules.Review.Harsh || f.Disposal.Defect != ""):
		err = fmt.Errorf("%s is disposed of already; run seconder review", f.ID)
	}
	return c, f, err
}

// AddDefect records a known fault that a finding can be disposed to.
func (d *Desk) AddDefect(ctx context.Context, by record.Caller, title, detail string) (*record.Defect, error) {
	defect := &record.Defect{Title: secret.Redact(strings.TrimSpace(title)), Detail: secret.Redact(strings.TrimSpace(detail)), By: by}
	if defect.Title == "" {
		return nil, errors.New(`a defect needs a title, as in seconder defect add "Fee divides by zero"`)
	}
	return defect, d.add(ctx, func() ledger.Entry {
		defect.Meta = ledger.Stamp(ledger.ShortID("d"))
		return ledger.Entry{Record: defect}
	})
}

// Defect returns a defect from the built-in list, or else from the user's tracker, which has no sequence number.
func (d *Desk) Defect(ctx context.Context, id string) (*record.Defect, error) {
	id = strings.TrimSpace(id)
	defect, err := byID[*record.Defect](ctx, d, id, "record it first with seconder defect add TITLE")
	if err == nil || d.Tracker == nil {
		return defect, err
	}
	title, failed := d.Tracker(ctx, id)
	if errors.Is(failed, errors.ErrUnsupported) {
		return nil, err
	}
	return &record.Defect{Meta: record.Meta{ID: id}, Title: cmp.Or(title, "(the tracker gave no title)")}, failed
}
