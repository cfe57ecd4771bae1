package team_test

import (
	"testing"

	"seconder/test/postgres"
	"seconder/test/world"
)

// onBoth runs a test on SQLite and on PostgreSQL.
func onBoth(t *testing.T, test func(t *testing.T, database string)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { test(t, "") })
	t.Run("postgres", func(t *testing.T) { test(t, postgres.Start(t).Database(t)) })
}

func TestAWorkerReviewsWhatAClientSubmits(t *testing.T) {
	onBoth(t, func(t *testing.T, database string) {
		w := world.New(t)
		claude := w.Start(world.Options{NoInit: true})
		s := w.Serve(database, "--reviews", "0")
		s.Guard()
		s.Worker()
		author := s.Login(claude, "first", "author")
		w.Reviewer("rev").Will(world.Rejection("fee.go", "total / n"), world.Answer{Risk: "high"})

		author.Commit(world.Files{"fee.go": "return total / n\n"})
		author.Status().Held("no-review")
		author.Push().Fails().Says("total / n")
		author.Commit(world.Files{"fee.go": "return share(total)\n"})
		author.Review().Held("risk-high")
		person := w.Person().In(author.Dir).With(author.Env[len(author.Env)-1])
		person.With("SECONDER_TOKEN="+s.Token("first", "author")).Run("seconder", "clear").Exits(1).Says("author token cannot")
		person.With("SECONDER_TOKEN="+s.Token("owner", "person")).Run("seconder", "clear").Exits(0)
		w.Upstream(world.Files{"tax.go": "package tax\n"})
		author.Rebase()
		author.Push().Exits(0)
		author.Run("seconder", "audit").Exits(3).Says("1 approved, 1 unreviewed")
		w.Reviewer("rev").WasCalled(2)
	})
}
