package desk

import (
	"context"
	"errors"
	"fmt"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
)

// requireLead refuses an agent that no person has made a lead.
func (d *Desk) requireLead(ctx context.Context, by record.Caller) error {
	roster, err := d.Roster(ctx)
	if err != nil {
		return err
	}
	if !roster.Leads(by) {
		return fmt.Errorf("%w, or to make this seat a lead with seconder seat grant", RequirePerson(by, "waive a change"))
	}
	return nil
}

// othersWork refuses a lead's waiver of its own change. It returns the caller who answers for the
// change if that has yet to be submitted: the lead would become an author by submitting it.
func (d *Desk) othersWork(ctx context.Context, c *facts.Case, decision gate.Decision, lead record.Caller) (record.Caller, error) {
	makers, err := c.Change.Makers(ctx, d.ledger, c.Guard.After)
	if err != nil {
		return lead, err
	}
	if c.Facts.Authors().Include(lead) || (gate.Authors{Seats: makers}).Include(lead) {
		return lead, errors.New("a lead cannot waive its own change; run seconder review, or ask a person to waive it")
	}
	if stored := c.Candidate(decision.Candidate); stored != nil && covered(decision) {
		return stored.By, nil
	}
	noted, err := c.Change.AllNoted(ctx, d.ledger, c.Guard.After)
	if err != nil {
		return lead, err
	}
	if !noted || len(makers) == 0 {
		return lead, errors.New("this change was never submitted, and nothing shows who made it; " +
			"have its author run seconder review --no-wait first")
	}
	return makers[0], nil
}
