package web

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
)

// action is an act that would do something to the change as it stands.
type action struct {
	// Kind is what the form asks for, and Does what the desk would record.
	Kind, Does   record.ExceptionKind
	Lifts, Stays []gate.Reason
	// Rewrite is set when a waiver could also allow a rewrite of the target.
	Rewrite bool
}

// refusal is an act that was not recorded, with the words that the person typed.
type refusal struct {
	Kind, Finding, Reason string
	Cause                 error
}

// offers asks the desk, so that the page promises nothing which the act would refuse.
func (r *request) offers(c *change) []action {
	if !c.Open() {
		return nil
	}
	var kinds []record.ExceptionKind
	if c.Holds(gate.PersonHold) {
		kinds = append(kinds, record.Release)
	}
	if len(c.Reasons)+len(c.Lifted) > 0 {
		kinds = append(kinds, record.Clearance, record.Waiver)
	}
	var offers []action
	for _, kind := range kinds {
		preview, err := r.desk.Preview(r.ctx, r.caller, desk.Act{Kind: kind, Proposal: c.Proposal, Reason: "to be given"})
		if err != nil {
			continue // The act would be refused.
		}
		rewrite := kind == record.Waiver && c.Holds(gate.RewritesTarget)
		if len(preview.Lifts) == 0 && !rewrite {
			continue
		}
		stays := without(c.Reasons, preview.Lifts)
		offers = append(offers, action{Kind: kind, Does: preview.Kind, Lifts: preview.Lifts, Stays: stays, Rewrite: rewrite})
	}
	if !c.Holds(gate.PersonHold) {
		offers = append(offers, action{Kind: record.Hold, Does: record.Hold})
	}
	return offers
}

// without returns the reasons that are not among the lifted ones.
func without(reasons, lifted []gate.Reason) []gate.Reason {
	return slices.DeleteFunc(slices.Clone(reasons), func(reason gate.Reason) bool {
		return slices.ContainsFunc(lifted, func(l gate.Reason) bool { return l.Rule == reason.Rule && l.Commit == reason.Commit })
	})
}

// act records what a form asks for, unless the change is no longer the one that the person read.
func act(r *request) error {
	c, err := r.change()
	if err != nil {
		return err
	}
	form := r.in.PostFormValue
	reason := strings.TrimSpace(strings.ReplaceAll(form("reason"), "\r\n", "\n"))
	asked := refusal{Kind: form("act"), Finding: form("finding"), Reason: reason}
	if err := c.movedOn(form("stamp")); err != nil {
		return r.refuse(http.StatusConflict, asked, err)
	}
	done, err := r.record(c, asked)
	if errors.Is(err, desk.ErrOvertaken) {
		return r.refuse(http.StatusConflict, asked, errMovedOn)
	}
	if err != nil {
		return r.refuse(http.StatusUnprocessableEntity, asked, err)
	}
	http.Redirect(r.out, r.in, c.Path+"?done="+done, http.StatusSeeOther)
	return nil
}

// refuse shows the change as it stands now, with the act that was not recorded.
func (r *request) refuse(status int, asked refusal, cause error) error {
	c, err := r.change()
	if err != nil {
		return errors.Join(cause, err)
	}
	asked.Cause = cause
	c.Refused = &asked
	return r.showChange(status, c)
}

var errMovedOn = errors.New("this change has moved on since you opened it; read it again as it stands below")

func (c *change) movedOn(stamp string) error {
	switch {
	case c.SupersededBy != "":
		return fmt.Errorf("this change has moved on: %s has taken its place, and you have not read that here", c.SupersededBy)
	case c.Landed:
		return errors.New("this change has moved on: it has landed")
	case stamp != c.Stamp:
		return errMovedOn
	}
	return nil
}

// record returns the id of what was recorded, or of the finding that was disposed of.
func (r *request) record(c *change, asked refusal) (string, error) {
	kind := record.ExceptionKind(asked.Kind)
	if asked.Reason == "" && kind != record.Clearance && kind != record.Release {
		return "", errors.New("this goes on the record, so it needs a few words of yours")
	}
	disposal := desk.Disposal{Proposal: c.Proposal, Finding: asked.Finding, AsOf: c.Seen}
	switch asked.Kind {
	case "wrong":
		disposal.Wrong = asked.Reason
	case "defect":
		disposal.Defect = asked.Reason
	case "new-defect":
		// No defect is left behind by a disposal that would be refused.
		trial := disposal
		trial.Wrong = "to be given"
		if _, err := r.desk.PreviewDisposal(r.ctx, r.caller, trial); err != nil {
			return "", err
		}
		title, detail, _ := strings.Cut(asked.Reason, "\n")
		defect, err := r.desk.AddDefect(r.ctx, r.caller, title, detail)
		if err != nil {
			return "", err
		}
		disposal.Defect = defect.ID
	default:
		return r.recordException(c, kind, asked.Reason)
	}
	_, err := r.desk.Dispose(r.ctx, r.caller, disposal)
	return asked.Finding, err
}

func (r *request) recordException(c *change, kind record.ExceptionKind, reason string) (string, error) {
	rewrite := r.in.PostFormValue("rewrite") != ""
	asked := desk.Act{Kind: kind, Proposal: c.Proposal, Reason: reason, Seen: c.Seen, Exact: true, Rewrite: rewrite}
	d, err := r.desk.Act(r.ctx, r.caller, asked)
	if err != nil {
		return "", err
	}
	if len(d.Exceptions) == 0 {
		return "", nil
	}
	return d.Exceptions[len(d.Exceptions)-1].ID, nil
}

// Typed returns what the person wrote in a form that was refused, so that it is not lost.
func (c *change) Typed(kind record.ExceptionKind, finding string) string {
	if c.Refused == nil || c.Refused.Finding != finding || (finding == "" && c.Refused.Kind != string(kind)) {
		return ""
	}
	return c.Refused.Reason
}
