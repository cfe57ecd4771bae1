package record_test

import (
	"testing"

	"seconder/internal/core/record"
)

func TestAHoldersTokensShareOneSeat(t *testing.T) {
	agent := record.Caller{Kind: record.CallerAgent, User: "owner", Agent: "owner", Token: record.ScopeReviewer}
	person := record.Caller{Kind: record.CallerPerson, User: "owner", Token: record.ScopePerson}
	local := record.Caller{Kind: record.CallerPerson, User: "owner"}
	if !person.Is(agent) || local.Is(person) {
		t.Errorf("two tokens are one seat: %t; a local account is too: %t", person.Is(agent), local.Is(person))
	}
}
