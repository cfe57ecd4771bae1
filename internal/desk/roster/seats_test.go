package roster_test

import (
	"testing"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/roster"
	"seconder/test/deskrig"
)

func TestASeatLeadsFromAPersonsGrantUntilItLeaves(t *testing.T) {
	t.Parallel()
	r := deskrig.New(t, "")
	agent := deskrig.Agent("codex", "openai", "second")
	expect := func(seated, leads bool) {
		t.Helper()
		seats, err := roster.Read(t.Context(), r.Desk.Ledger(), time.Now())
		r.Check(err)
		if (seats.Of(agent) != nil) != seated || seats.Leads(agent) != leads || seats.Leads(r.Author) {
			t.Errorf("want seated %t and leading %t, but the roster is %+v", seated, leads, seats)
		}
	}
	expect(false, false)
	m, err := r.Desk.Join(t.Context(), agent, []string{"reviewer"})
	r.Check(err)
	expect(true, false)
	_, err = r.Desk.Grant(t.Context(), deskrig.Person("ana"), desk.Grant{Seat: m.ID, Role: record.Lead})
	r.Check(err)
	expect(true, true)
	_, err = r.Desk.Leave(t.Context(), agent, "")
	r.Check(err)
	expect(false, false)
}
