package record_test

import (
	"testing"

	"seconder/internal/record"
)

func TestAHoldersTokensShareOneSeat(t *testing.T) {
	agent := record.Seat{Kind: record.SeatAgent, User: "owner", Agent: "owner", Token: record.ScopeReviewer}
	person := record.Seat{Kind: record.SeatPerson, User: "owner", Token: record.ScopePerson}
	local := record.Seat{Kind: record.SeatPerson, User: "owner"}
	if !person.Is(agent) || local.Is(person) {
		t.Errorf("two tokens are one seat: %t; a local account is too: %t", person.Is(agent), local.Is(person))
	}
}
