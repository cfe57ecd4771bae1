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
func (r *request) offers(c *change) (offers []action) {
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
	for _, kind := range kinds {
		preview, err := r.desk.Preview(r.ctx, r.caller, desk.Act{Kind: kind, Proposal: c.Proposal, Reason: "to be given"})
		rewrite := kind == record.Waiver && c.Holds(gate.RewritesTarget)
		if err == nil && (len(preview.Lifts) > 0 || rewrite) {
			stays := slices.DeleteFunc(slices.Clone(c.Reasons), func(reason gate.Reason) bool {
				return slices.ContainsFunc(preview.Lifts, func(l gate.Reason) bool { return l.Rule == reason.Rule && l.Commit == reason.Commit })
			})
			offers = append(offers, action{kind, preview.Kind, preview.Lifts, stays, rewrite})
		}
	}
	if !c.Holds(gate.PersonHold) {
		offers = append(offers, action{Kind: record.Hold, Does: record.Hold})
	}
	return offers
}

func act(r *request) error {
	c, err := r.change()
	if err != nil {
		return err
	}
	form := r.in.PostFormValue
	asked := refusal{Kind: form("act"), Finding: form("finding"), Reason: strings.TrimSpace(strings.ReplaceAll(form("reason"), "\r\n", "\n"))}
	done, status := "", http.StatusConflict
	if asked.Cause = c.movedOn(form("stamp")); asked.Cause == nil {
		done, asked.Cause = r.record(c, asked)
		status = http.StatusUnprocessableEntity
	}
	if asked.Cause == nil {
		http.Redirect(r.out, r.in, c.Path+"?done="+done, http.StatusSeeOther)
		return nil
	}
	if errors.Is(asked.Cause, desk.ErrOvertaken) {
		status, asked.Cause = http.StatusConflict, errMovedOn
	}
	if c, err = r.change(); err != nil {
		return errors.Join(asked.Cause, err)
	}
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
	kind, disposal := record.ExceptionKind(asked.Kind), desk.Disposal{Proposal: c.Proposal, Finding: asked.Finding, AsOf: c.Seen}
	if asked.Reason == "" && kind != record.Clearance && kind != record.Release {
		return "", errors.New("this goes on the record, so it needs a few words of yours")
	}
	switch asked.Kind {
	case "wrong":
		disposal.Wrong = asked.Reason
	case "defect":
		disposal.Defect = asked.Reason
	case "new-defect":
		// No defect is left behind by a disposal that would be refused.
		if _, err := r.desk.PreviewDisposal(r.ctx, r.caller, desk.Disposal{Proposal: c.Proposal, Finding: asked.Finding, Wrong: "to be given", AsOf: c.Seen}); err != nil {
			return "", err
		}
		title, detail, _ := strings.Cut(asked.Reason, "\n")
		defect, err := r.desk.AddDefect(r.ctx, r.caller, title, detail)
		if err != nil {
			return "", err
		}
		disposal.Defect = defect.ID
	default:
		d, err := r.desk.Act(r.ctx, r.caller, desk.Act{Kind: kind, Proposal: c.Proposal, Reason: asked.Reason, Seen: c.Seen, Exact: true,
			Rewrite: r.in.PostFormValue("rewrite") != ""})
		if err != nil || len(d.Exceptions) == 0 {
			return "", err
		}
		return d.Exceptions[len(d.Exceptions)-1].ID, nil
	}
	_, err := r.desk.Dispose(r.ctx, r.caller, disposal)
	return asked.Finding, err
}

// Typed returns what the person wrote in a form that was refused, so that it is not lost.
func (c *change) Typed(kind record.ExceptionKind, finding string) string {
	if c.Refused == nil || c.Refused.Finding != finding || (finding == "" && c.Refused.Kind != string(kind)) {
		return ""
	}
	return c.Refused.Reason
}
