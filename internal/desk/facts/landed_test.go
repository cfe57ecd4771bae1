package facts_test

import (
	"encoding/json"
	"testing"

	"seconder/internal/desk/facts"
	"seconder/test/deskrig"
)

func TestOneCandidateOrManyGetTheSameAnswerOnLanding(t *testing.T) {
	other := deskrig.Files{"other.go": "package shop\n"}
	cases := map[string]struct {
		then   func(*deskrig.Rig)
		landed bool
	}{
		"the target has not moved": {then: func(*deskrig.Rig) {}},
		"other work landed":        {then: func(r *deskrig.Rig) { r.CommitOnTarget("Other", other) }},
		"another fee landed":       {then: func(r *deskrig.Rig) { r.CommitOnTarget("Fee", deskrig.Files{"fee.go": "return 0\n"}) }},
		"it was pushed":            {then: (*deskrig.Rig).Land, landed: true},
		"it was reworded": {landed: true, then: func(r *deskrig.Rig) {
			r.CommitOnTarget("Charge a fee", deskrig.Files{"fee.go": fee})
		}},
		"it was squashed with more": {landed: true, then: func(r *deskrig.Rig) {
			r.CommitOnTarget("Both", deskrig.Files{"fee.go": fee, "tax.go": "return 0\n"})
		}},
		"it was rebased and reverted": {landed: true, then: func(r *deskrig.Rig) {
			r.CommitOnTarget("Other", other)
			r.CommitOnTarget("Add the fee", deskrig.Files{"fee.go": fee})
			r.CommitOnTarget("Revert the fee", deskrig.Files{"fee.go": ""})
		}},
	}
	for name, story := range cases {
		t.Run(name, func(t *testing.T) {
			r, id := approved(t)
			c := r.Candidate(id)
			story.then(r)

			landed, err := facts.HasLanded(t.Context(), r.Store, c, r.Tip(), nil)
			r.Check(err)
			if landed != story.landed {
				t.Errorf("HasLanded says %t", landed)
			}

			body, err := json.Marshal(c)
			r.Check(err)
			var outline facts.Outline
			r.Check(json.Unmarshal(body, &outline))
			landings := facts.Landings{Store: r.Store, Ledger: r.Desk.Ledger(), Tip: r.Tip()}
			where := landings.Find(t.Context(), c.Seq, outline, "")
			if where == facts.InDoubt || (where == facts.InTarget) != story.landed {
				t.Errorf("Landings says %d", where)
			}
		})
	}
}
