package report

import (
	"context"
	"slices"

	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
)

// recentCandidates bounds the searches that have no key of their own.
const recentCandidates = 500

// Search picks out the candidates of one checkout: those with a head or from a branch, or with no
// head those from the branch even if that is none.
type Search struct {
	Head   string `json:"head,omitempty"`
	Branch string `json:"branch,omitempty"`
	// Rewrite keeps only pushes that would have rewritten the target.
	Rewrite bool `json:"rewrite,omitempty"`
	// Owner is whose clone it is. A server sets it, unless a person has.
	Owner string `json:"owner,omitempty"`
}

// Latest returns the newest candidate that a search finds, or nil.
func (r Reader) Latest(ctx context.Context, s Search) (*record.Candidate, error) {
	found, err := r.Ledger.Latest(ctx, recentCandidates, ledger.KindKey(&record.Candidate{}))
	if err != nil {
		return nil, err
	}
	for _, c := range slices.Backward(record.All[*record.Candidate](found)) {
		p := c.Proposal
		fromBranch := p.Owner == s.Owner && p.Branch == s.Branch && (s.Branch != "" || s.Head == "")
		if (fromBranch || p.Head == s.Head) && (p.Rewrite != nil || !s.Rewrite) {
			return c, nil
		}
	}
	return nil, nil
}
