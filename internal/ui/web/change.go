package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"seconder/internal/core/gate"
	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/core/review"
	"seconder/internal/desk"
	"seconder/internal/desk/report"
)

// change is a candidate's dossier, and the page that shows it.
type change struct {
	report.Dossier
	Subject, Path string
	FormKey       string
	// Stamp names all that a person's decision rests on. An act brings it back.
	Stamp   string
	Offers  []action
	Diff    diff
	History []round
	// Latest are the verdicts that count, or else the last attempt.
	Latest []gate.Review
	// Standing are the findings that still need someone.
	Standing                []*note
	LastRound, LastApproval *record.Candidate
	// Done names the act that was just recorded, and Refused is one that was not.
	Done    string
	Refused *refusal
}

// round is one review, with the tree that it was of and what it found.
type round struct {
	gate.Review
	Number   int
	Tree     string
	Findings []*note
}

// note is a finding as a page shows it.
type note struct {
	record.FindingStatus
	// Form is set when it can be disposed of here.
	Form *change
	// AtLine is set when the line above it holds all of its quote. Away from that line, Code has the lines around the quote.
	AtLine bool
	Code   []report.Line
}

// Open reports whether a person can still act on this candidate.
func (c *change) Open() bool {
	return !c.Landed && c.SupersededBy == "" && c.State != gate.Off && c.State != gate.Empty
}

// Overruled reports whether the change counts as approved only because a person set aside a
// reviewer's doubt or rejection.
func (c *change) Overruled() bool {
	return c.State == gate.Approved && slices.ContainsFunc(c.Reviews, func(r gate.Review) bool {
		return r.Counted && r.Outcome != record.Approve && !slices.ContainsFunc(c.Reviews, func(later gate.Review) bool {
			return later.Counted && later.Outcome == record.Approve && later.Candidate == r.Candidate && later.At.After(r.At)
		})
	})
}

// Cleared reports whether a person's clearance is in force.
func (c *change) Cleared() bool {
	return slices.ContainsFunc(c.Exceptions, func(e gate.Exception) bool { return e.InForce && e.Kind == record.Clearance })
}

func (r *request) candidate(id string) (*record.Candidate, error) {
	c, err := r.desk.Candidate(r.ctx, id)
	if errors.Is(err, desk.ErrUnknown) {
		err = failure{http.StatusNotFound, fmt.Errorf("there is no change %.40q in %s; search the history", id, r.Project)}
	}
	return c, err
}

func (r *request) change() (*change, error) {
	of, err := r.candidate(r.in.PathValue("candidate"))
	if err != nil {
		return nil, err
	}
	dossier, err := r.reports.Dossier(r.ctx, of)
	if err != nil {
		return nil, fmt.Errorf("the record of %s cannot be read, so it admits nothing: %w", of.ID, err)
	}
	subject := cmp.Or(report.Subject(of), "(no message)")
	c := &change{Dossier: dossier, Subject: subject, Path: ChangePath(r.Project, of.ID), FormKey: r.FormKey}
	for i, f := range c.Findings {
		if f.Disposal != nil && f.Disposal.Defect != "" && f.Disposal.Title == "" {
			titled := *f.Disposal
			titled.Title = r.titleOf(titled.Defect)
			c.Findings[i].Disposal = &titled
		}
	}
	c.Stamp = stampOf(dossier)
	return c, nil
}

func (r *request) titleOf(id string) string {
	defect, err := r.desk.Defect(r.ctx, id)
	if err != nil {
		return "(cannot be read: " + err.Error() + ")"
	}
	return defect.Title
}

func changePage(r *request) error {
	c, err := r.change()
	if err != nil {
		// The candidate may be imported history, or forgotten with its commits.
		past, unread := r.reports.Past(r.ctx, r.in.PathValue("candidate"))
		if past != nil {
			return r.show("past", past.Candidate, past)
		}
		return cmp.Or(unread, err)
	}
	c.Done = c.recorded(r.in.FormValue("done"))
	return r.showChange(http.StatusOK, c)
}

// recorded names the act that has an id. The address only says what to point out, and the record says whether it happened.
func (c *change) recorded(id string) string {
	for _, f := range c.Findings {
		if f.ID == id && f.State == record.Disposed {
			return "disposal of " + id
		}
	}
	for _, e := range c.Exceptions {
		if e.ID == id {
			return string(e.Kind)
		}
	}
	return ""
}

func (r *request) showChange(status int, c *change) error {
	d, err := r.diffOf(c)
	if err != nil {
		return err
	}
	c.Diff = d
	c.Diff.fit()
	c.Offers = r.offers(c)
	c.LastApproval = c.LastJudged(record.Approve)
	c.LastRound = c.LastJudged(record.Approve, record.Changes, record.Bandage, record.Unsure)
	if c.LastRound == c.LastApproval {
		c.LastRound = nil
	}
	c.layHistory()
	return r.showAs(status, "change", c.Subject, c)
}

// layHistory numbers the rounds and gives each its findings. It also picks out the standing findings and the latest reviews.
func (c *change) layHistory() {
	raised := map[string][]*note{}
	for _, f := range review.Gravest(c.Findings) {
		n := &note{FindingStatus: f}
		raised[f.Review] = append(raised[f.Review], n)
		if f.State.Stands() && f.Severity == record.Blocking {
			c.Standing = append(c.Standing, n)
		}
	}
	for _, given := range c.Reviews {
		entry := round{Review: given, Number: 1, Findings: raised[given.ID]}
		if n := len(c.History); n > 0 {
			last := c.History[n-1]
			entry.Number = last.Number
			if last.Round != given.Round || given.Round == "" {
				entry.Number++
			}
		}
		if version := c.Version(given.Candidate); version != nil {
			entry.Tree = version.Tree
		}
		c.History = append(c.History, entry)
		if given.Counted {
			c.Latest = append(c.Latest, given)
		}
	}
	if n := len(c.Reviews); len(c.Latest) == 0 && n > 0 && c.Reviews[n-1].Candidate == c.Of.ID {
		c.Latest = c.Reviews[n-1:]
	}
}

// diffOf lays out the change with each finding that is not over, or that is about this very version.
func (r *request) diffOf(c *change) (diff, error) {
	files, err := patch.Split(c.Patch)
	if err != nil {
		return diff{}, err
	}
	d := newDiff(files, c.Transient, c.Path+"/files/")
	raisedOn := map[string]string{}
	for _, given := range c.Reviews {
		raisedOn[given.ID] = given.Candidate
	}
	for _, f := range c.Findings {
		if raisedOn[f.Review] != c.Of.ID && (f.State == record.Repaired || f.State == record.Settled) {
			continue
		}
		n := &note{FindingStatus: f}
		// Only a person's disposal is final, so it can follow the disposal of an agent.
		undecided := f.State.Stands() || (f.State == record.Disposed && !f.Disposal.By.IsPerson())
		if c.Open() && undecided && f.Severity == record.Blocking {
			n.Form = c
		}
		if d.place(n) {
			n.AtLine = !strings.Contains(strings.TrimSpace(f.Quote), "\n")
		} else {
			n.Code = r.reports.Excerpt(r.ctx, raisedOn[f.Review], f.Finding)
		}
	}
	return d, nil
}
