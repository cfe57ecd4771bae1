package web

import (
	"fmt"
	"slices"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/report"
)

// stampOf names all that a person's decision rests on.
func stampOf(d report.Dossier) string {
	facts := fmt.Appendln(nil, d.News(), d.State, d.Landed, d.SupersededBy, d.Change.PatchID)
	// The target can move, and its policy with it, with no record.
	for _, reason := range slices.Concat(d.Reasons, d.Lifted) {
		facts = fmt.Appendln(facts, reason.Rule, reason.Commit)
		if reason.Needs == gate.NeedsPerson {
			facts = fmt.Appendln(facts, reason.Message)
		}
	}
	// With gate.commit, a commit can have its records in a thread of its own.
	for _, r := range d.Reviews {
		if r.Outcome.IsVerdict() {
			facts = fmt.Appendln(facts, r.ID)
		}
	}
	for _, f := range d.Findings {
		facts = fmt.Appendln(facts, f.ID, f.State)
	}
	for _, e := range d.Exceptions {
		facts = fmt.Appendln(facts, e.ID, e.InForce)
	}
	return string(record.DigestOf(facts)[:24])
}

func stamp(r *request) error {
	c, err := r.change()
	if err != nil {
		return err
	}
	r.out.Header().Set("Content-Type", "text/plain")
	_, err = fmt.Fprint(r.out, c.Stamp)
	return err
}
