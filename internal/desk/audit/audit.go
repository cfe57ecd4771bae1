// Package audit says of each landing on the target what the gate would have said to its push.
// It has no rule of its own, and writes nothing.
package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
)

// Unreviewed is the state of a landing that the gate would have held.
const Unreviewed gate.State = "unreviewed"

// ErrNoRecord means that there is nothing to compare the history with.
var ErrNoRecord = errors.New("this clone has no ledger, so it cannot tell what was reviewed; records do not travel with a push, " +
	"so run the audit in the clone in which the work was reviewed: seconder -C DIR audit")

// Request names the history to audit, in object ids.
type Request struct {
	// Tip is where the target stands.
	Tip string `json:"tip"`
	// From and To limit the report, as in From..To. Empty, they are the baseline and the tip.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Sightings tell the landings apart, and bound when each happened.
	Sightings []git.Sighting `json:"sightings,omitempty"`
	// Now is the time by the sightings' clock, which may differ from a server's clock.
	Now time.Time `json:"now,omitzero"`
}

// Report is an audit's result. Its lists are never null.
type Report struct {
	Target string `json:"target"`
	From   string `json:"from"`
	To     string `json:"to"`
	// Skipped counts the landings and rewrites that skipped the gate.
	Skipped  int       `json:"skipped"`
	Landings []Landing `json:"landings"`
	Rewrites []Rewrite `json:"rewrites"`
	Notes    []string  `json:"notes"`
}

// Landing is one piece of work that reached the target.
type Landing struct {
	Base    string      `json:"base"`
	Head    string      `json:"head"`
	Commits []Commit    `json:"commits"`
	State   gate.State  `json:"state"`
	Mode    policy.Mode `json:"mode"`
	Skipped bool        `json:"skipped"`

	Candidate  string           `json:"candidate,omitempty"`
	Reviewers  []string         `json:"reviewers,omitempty"`
	Exceptions []gate.Exception `json:"exceptions,omitempty"`
	Reasons    []Reason         `json:"reasons,omitempty"`
	// Parts are what a merge or a push was made of, when no candidate is all of it.
	Parts []Landing `json:"parts,omitempty"`
	// Resolution marks the part in which a merge differs from git's automatic one.
	Resolution bool `json:"resolution,omitempty"`
}

// Commit names one of a landing's commits.
type Commit struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
}

// Reason is a rule that held a landing, or would have but for a pause.
type Reason struct {
	Rule    gate.Rule `json:"rule"`
	Message string    `json:"message"`
}

// Run audits the recorded target.
func Run(ctx context.Context, store *git.Store, l *ledger.Ledger, req Request) (Report, error) {
	s, err := readStored(ctx, l)
	if err != nil {
		return Report{}, err
	}
	baseline, err := s.baseline(ctx, store, req.Tip)
	if err != nil {
		return Report{}, err
	}
	r := Report{Target: s.target.Branch, From: baseline, To: req.Tip, Landings: []Landing{}, Rewrites: []Rewrite{}, Notes: []string{}}
	start, err := r.narrow(ctx, store, req)
	if err != nil {
		return r, err
	}
	h, err := readHistory(ctx, store, s, start, req)
	if err != nil {
		return r, err
	}
	if err := store.ExpectPatches(ctx); err != nil {
		return r, err
	}
	w := &walk{store: store, history: h, stored: s}
	if w.past, err = facts.NewPast(ctx, store, l, r.Target, s.records); err != nil {
		return r, err
	}
	// What landed before the range is walked too, for the approvals that it spent.
	landings, err := w.along(ctx, h.line(req.Tip, h.commits), "")
	if err != nil {
		return r, err
	}
	wanted, err := store.Between(ctx, r.To, r.From)
	if err != nil {
		return r, err
	}
	for _, landing := range within(landings, byID(wanted)) {
		r.Landings = append(r.Landings, landing)
		if landing.Skipped {
			r.Skipped++
		}
	}
	r.noteForgotten(s.records)
	if req.From == "" && req.To == "" {
		err = w.findRewrites(ctx, &r)
	}
	return r, err
}

// narrow applies the range, and returns the commit after which the walk starts.
func (r *Report) narrow(ctx context.Context, store *git.Store, req Request) (string, error) {
	baseline, branch := r.From, record.ShortRef(r.Target)
	if req.To != "" {
		landed, err := store.IsAncestor(ctx, req.To, req.Tip)
		if err != nil {
			return "", err
		}
		r.To = req.To
		if !landed {
			return "", fmt.Errorf("%.10s is not on %s, and the audit is of what has landed there; "+
				"for work that has not, run seconder status", req.To, branch)
		}
	}
	present, err := store.Has(ctx, baseline)
	if err != nil {
		return "", err
	}
	switch {
	case req.From == "" && !present && store.Shallow():
		return "", errShallow
	case req.From == "" && !present:
		//nolint:staticcheck // The dots are a range.
		return "", fmt.Errorf("the baseline, %.10s, is gone from this clone, so %s was rewritten; "+
			"name a commit to start after: seconder audit COMMIT..", baseline, branch)
	case req.From == "":
		return baseline, nil
	}
	r.From = req.From
	backwards, err := store.IsAncestor(ctx, r.To, r.From)
	if err != nil {
		return "", err
	}
	if backwards && r.To != r.From {
		return "", fmt.Errorf("%.10s..%.10s holds no commit; give the older end first", r.From, r.To)
	}
	if !present {
		return r.From, nil
	}
	later, err := store.IsAncestor(ctx, baseline, r.From)
	if err != nil {
		return "", err
	}
	if later {
		return baseline, nil
	}
	r.Notes = append(r.Notes, fmt.Sprintf("the range does not start after the baseline, %.10s; "+
		"the ledger has no review of what landed up to there", baseline))
	return r.From, nil
}

// within keeps the landings, and the parts of them, that have any of the commits.
func within(landings []Landing, commits map[string]git.Commit) []Landing {
	var kept []Landing
	for _, l := range landings {
		if slices.ContainsFunc(l.Commits, func(c Commit) bool { return commits[c.ID].ID != "" }) {
			if parts := within(l.Parts, commits); len(parts) > 0 {
				l.consistOf(parts)
			}
			kept = append(kept, l)
		}
	}
	return kept
}

// consistOf gives a landing the state of its worst part.
func (l *Landing) consistOf(parts []Landing) {
	bestFirst := []gate.State{gate.Empty, gate.Approved, gate.Waived, gate.Paused, gate.Off, Unreviewed}
	*l = Landing{Base: l.Base, Head: l.Head, Commits: l.Commits, Mode: l.Mode, Resolution: l.Resolution, State: gate.Empty, Parts: parts}
	for _, part := range parts {
		if slices.Index(bestFirst, part.State) > slices.Index(bestFirst, l.State) {
			l.State = part.State
		}
		l.Skipped = l.Skipped || part.Skipped
		for _, reason := range part.Reasons {
			if !slices.Contains(l.Reasons, reason) {
				l.Reasons = append(l.Reasons, reason)
			}
		}
	}
}

// noteForgotten names the candidates of which only the decisions can be checked.
func (r *Report) noteForgotten(records record.Set) {
	var ids []string
	for _, c := range record.All[*record.Candidate](records) {
		if c.Forgotten != nil {
			ids = append(ids, c.ID)
		}
	}
	if len(ids) > 0 {
		r.Notes = append(r.Notes, "these keep only their decisions, since they were forgotten: "+strings.Join(ids, ", "))
	}
}
