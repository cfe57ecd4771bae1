package facts

import (
	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
)

// Case is a change with all that the ledger held on it at one moment.
type Case struct {
	Proposal record.Proposal
	Change   *Change
	Rules    Rules
	// Guide is the target's instructions to reviewers.
	Guide string
	Facts gate.Facts
	// Thread is the open thread that the change continues, if any.
	Thread string
	// Landed lists the candidates that the target was found to hold, which the ledger does not yet say.
	Landed []*record.Candidate
	// Steps are the cases of the change's commits, where gate.commit has each judged by itself.
	Steps []*Case
	// Guard fails a write if anything that bears on the change was recorded since.
	Guard ledger.Guard

	// quoted marks the candidates that have a finding whose quote the change has.
	quoted map[string]bool
	// read has the keys that were looked at besides the guard's keys, whether or not their records bear on the change.
	read []ledger.Key
	// weighed finds the candidates of the pool whose threads were read.
	weighed []ledger.Key
}

// Decide returns the decision on the case.
func (c *Case) Decide() gate.Decision { return gate.Decide(c.Rules.Policy, c.Facts) }

// Candidate returns one of the case's candidates, or nil.
func (c *Case) Candidate(id string) *record.Candidate {
	for _, candidate := range record.All[*record.Candidate](c.Facts.Records) {
		if candidate.ID == id {
			return candidate
		}
	}
	return nil
}
