package report_test

import (
	"slices"
	"strings"
	"testing"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/report"
	"seconder/test/deskrig"
)

// review puts one new file on a branch of its own, and returns its candidate's id.
func review(r *deskrig.Rig, name string, v deskrig.Verdict) string {
	r.Branch(name)
	r.Commit("Add the "+name, deskrig.Files{name + ".go": "return " + name + " / len(items)\n"})
	return r.Review(r.Propose(), v).Candidate
}

func TestShowGivesALandedChangeTheDecisionThatItHad(t *testing.T) {
	t.Parallel()
	r := deskrig.New(t, "")
	c := r.Candidate(review(r, "fee", deskrig.Approve))
	for _, landed := range []bool{false, true} {
		shown, err := r.Reports().Show(t.Context(), c)
		r.Check(err)
		if shown.Landed != landed || shown.State != gate.Approved || !strings.Contains(shown.Patch, "+return fee") {
			t.Errorf("with landed %t it shows %+v", landed, shown)
		}
		r.Land()
	}
}

func TestTheInboxListsHeldWorkForWhoeverMustAct(t *testing.T) {
	t.Parallel()
	r := deskrig.New(t, "")
	review(r, "tax", deskrig.Approve)
	rejected := review(r, "fee", deskrig.Reject("fee.go", "return fee / len(items)"))
	unsure := review(r, "tip", deskrig.Verdict{Outcome: record.Unsure})
	expect := func(by record.Caller, want ...string) {
		t.Helper()
		items, err := r.Reports().Inbox(t.Context(), by, 0)
		r.Check(err)
		var got []string
		for _, item := range items {
			got = append(got, string(item.Kind)+" "+item.Candidate)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has %q, want %q", by, got, want)
		}
	}
	expect(r.Author, "author "+rejected)
	expect(deskrig.Agent("codex", "openai", "stranger"))
	expect(deskrig.Person("ana"), "author "+rejected, "person "+unsure)

	r.Land()
	expect(deskrig.Person("ana"), "author "+rejected)
}

func TestAQueueNoticesALanding(t *testing.T) {
	t.Parallel()
	r := deskrig.New(t, "")
	tax := review(r, "tax", deskrig.Approve)
	review(r, "fee", deskrig.Approve)
	var queue report.Queue
	before, err := queue.Rows(t.Context(), r.Reports())
	r.Check(err)
	r.Land()
	after, err := queue.Rows(t.Context(), r.Reports())
	r.Check(err)
	if len(before) != 2 || len(after) != 1 || after[0].Candidate != tax || after[0].State != gate.Approved {
		t.Errorf("the queue had %+v, and then %+v", before, after)
	}
}

func TestTheLogIsNewestFirstAndTheHistoryFindsAReviewsWords(t *testing.T) {
	t.Parallel()
	r := deskrig.New(t, "")
	review(r, "tax", deskrig.Approve)
	fee := review(r, "fee", deskrig.Reject("fee.go", "return fee / len(items)"))

	events, err := r.Reports().Log(t.Context(), 2)
	r.Check(err)
	if len(events) != 2 || events[0].Outcome != record.Changes || events[1].Text != "Add the fee" {
		t.Errorf("the log is %+v", events)
	}
	entries, err := r.Reports().History(t.Context(), "add FAIL", 0, 10)
	r.Check(err)
	if len(entries) != 1 || entries[0].Candidate != fee || entries[0].Outcome != record.Changes {
		t.Errorf("the search finds %+v", entries)
	}
}
