package team_test

import (
	"testing"

	"seconder/test/postgres"
	"seconder/test/world/script"
)

// TestContract tells a server the stories that TestScripts tells one machine.
func TestContract(t *testing.T) {
	t.Parallel()
	names := []string{
		"agent_stop_lets_go", "audit_time", "author_cannot_approve", "commit_after_waiver", "commit_seat",
		"cover_partly_upstream", "cover_spent", "finding_contested", "land_checks", "person_clear",
		"objection_answered", "person_pause", "push_rewind", "report_evidence", "report_inbox_wait", "seat_two_approvals",
		"secret_account", "secret_cleared", "secret_held", "secret_reworded", "stats_landings",
	}
	t.Run("sqlite", func(t *testing.T) {
		script.RunOnServer(t, "../scripts", names, func(testing.TB) string { return "" })
	})
	t.Run("postgres", func(t *testing.T) { script.RunOnServer(t, "../scripts", names, postgres.Start(t).Database) })
}
