package test

import (
	"os"
	"regexp"
	"testing"

	"seconder/test/postgres"
	"seconder/test/world"
)

// guardWithHook logs the world's remote in with a hook token, and returns its admin.
func guardWithHook(w *world.World, s *world.Server) *world.Actor {
	admin := w.Process().In(w.Remote)
	admin.With("SECONDER_TOKEN="+s.Token("git-server", "hook")).Run("seconder", "login", s.URL).Exits(0).Says("in this repository")
	return admin
}

func TestATeamLandsOnlyReviewedWorkThroughTheHook(t *testing.T) {
	t.Parallel()
	database := postgres.Start(t).Database(t)
	w := world.New(t)
	w.Start(world.Options{NoInit: true, Policy: "review: {by: [\"role:reviewer\", rev], approvals: 2}\n"})
	w.Write(w.Root, world.Files{"yes.md": "approve\nRisk: low\n", "no.md": "changes\nRisk: med\n\n- fee.go: `total / n` panics for an empty basket.\n"})
	s := w.Serve(database, "--reviews", "0")
	s.Guard()
	s.Worker()
	guardWithHook(w, s)
	first := s.Login(w.Agent("claude", "first"), "first", "author")
	second := s.Login(w.Agent("claude", "second"), "second", "author")
	standing := s.Login(w.Agent("codex", "standing"), "standing", "reviewer")
	standing.Run("seconder", "seat", "join", "--role", "reviewer").Exits(0)
	answer := func(reviewer *world.Actor, d world.Decision, reply string) world.Result {
		return reviewer.Run("seconder", "verdict", d.Candidate, "--patch-id", d.Change.PatchID, "--reply", w.Path(reply))
	}
	submit := func(author *world.Actor) world.Decision {
		d := author.Review("--no-wait").Exits(3).Decision()
		standing.Run("seconder", "inbox", "--wait").Exits(0).Says(d.Candidate)
		return d
	}
	start := w.Tip()

	// The hook refuses what nobody reviewed, and submits nothing.
	const fee = "package shop\n\nfunc fee(total, n int) int {\n\treturn total / n\n}\n"
	first.Commit(world.Files{"fee.go": fee})
	first.Push("--no-verify").Fails().Says("no-review").Says("seconder review").Says("seconder login " + s.URL)
	if d := first.Status().Held("no-review").Decision(); d.Candidate != "" {
		t.Fatalf("the hook submitted %s", d.Candidate)
	}

	// Another token in another session is still the author.
	d := submit(first)
	twin := s.Login(w.Agent("gemini", "twin"), "first", "reviewer")
	twin.Run("seconder", "seat", "join", "--role", "reviewer").Exits(0)
	answer(twin, d, "yes.md").Exits(1).Says("you wrote this change")
	twin.Run("seconder", "seat", "leave").Exits(0)

	// A rejection holds the same change from another author, on another base.
	answer(standing, d, "no.md").Exits(0)
	first.Push("--no-verify").Fails().Says("changes-requested").Says("total / n")
	second.Commit(world.Files{"tax.go": "package tax\n"})
	answer(standing, submit(second), "yes.md").Exits(0)
	second.Review().Admitted("approved")
	w.Reviewer("rev").WasCalled(1)
	if w.Tip() != start {
		t.Fatal("a refused push moved main")
	}
	second.Push("--no-verify").Exits(0).Says("push to main admitted")
	second.Git("switch", "-qc", "mine")
	second.Commit(world.Files{"fee.go": fee})
	second.Review().Held("changes-requested")
	second.Push("--no-verify").Fails().Says("changes-requested")
	w.Reviewer("rev").WasCalled(1)

	// The repair is approved on the old base, and that survives a rebase but no edit.
	first.Commit(world.Files{"fee.go": "package shop\n\nfunc fee(total, n int) int {\n\treturn total / max(n, 1)\n}\n"}, "--amend", "--no-edit")
	answer(standing, submit(first), "yes.md").Exits(0)
	first.Review().Admitted("approved")
	first.Push("--no-verify", "--force").Fails().Says("rewrites-target")
	first.Rebase()
	first.Commit(world.Files{"extra.go": "package extra\n"})
	first.Push("--no-verify").Fails().Says("no-review")
	first.Git("reset", "-q", "--hard", "HEAD^")
	first.Push("--no-verify").Exits(0)
	w.Reviewer("rev").WasCalled(2)
	first.Run("seconder", "audit").Exits(0).Says("2 approved")
}

func TestTheHookNeedsItsServerAndItsOwnToken(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	claude := w.Start(world.Options{NoInit: true, Policy: "branches: [stable]\n"})
	s := w.Serve("")
	s.Guard()
	authorToken := "SECONDER_TOKEN=" + s.Token("first", "author")
	claude.With("SECONDER_TOKEN="+s.Token("stray", "hook")).Run("seconder", "login", s.URL).Exits(1).Says("bare repository")
	w.Process().In(w.Remote).With(authorToken).Run("seconder", "login", s.URL).Exits(1).Says("only a hook token")
	admin := guardWithHook(w, s)
	admin.Run("seconder", "doctor").Exits(0).Says("scope hook")
	author := s.Login(claude, "first", "author")
	person := w.Person().In(author.Dir).With("SECONDER_TOKEN=" + s.Token("owner", "person"))

	author.Commit(world.Files{"fee.go": "package fee\n"})
	person.Run("seconder", "pause", "1h", "--reason", "outage").Exits(0)
	author.Push("--no-verify").Exits(0).Says("paused")
	person.Run("seconder", "resume").Exits(0)
	author.Run("seconder", "audit").Says("1 paused")

	author.Git("push", "--no-verify", "origin", "HEAD:refs/heads/stable")
	author.Run("git", "push", "--no-verify", "origin", ":stable").Fails().Says("rewrites-target").Says("without --no-verify")
	refused := author.Run("git", "push", "origin", ":stable").Fails().Output()
	person.Run("seconder", "waive", regexp.MustCompile(`waive (\w+)`).FindStringSubmatch(refused)[1], "--rewrite", "--reason", "ended").Exits(0)
	author.Git("push", "--no-verify", "origin", ":stable")

	// The hook knows neither the author nor their branch, and still finds the thread's earlier round.
	w.Reviewer("rev").Will(world.Answer{Risk: "high"}, world.Answer{})
	author.Commit(world.Files{"tax.go": "package tax\n"})
	author.Review().Held("risk-high")
	author.Commit(world.Files{"tax.go": "package vat\n"}, "--amend", "--no-edit")
	author.Review().Held("risk-high")
	author.Push("--no-verify").Fails().Says("risk-high")
	person.Run("seconder", "clear").Exits(0)

	// The change is admitted, so only the hook's own trouble refuses it. The pusher's token is no help.
	s.Kill()
	author.Push("--no-verify").Fails().Says("cannot reach")
	s.Restart()
	listed := s.Admin("token", "list")
	s.Admin("token", "revoke", regexp.MustCompile(`(?m)^\s*(\S+).*git-server`).FindStringSubmatch(listed)[1])
	author.With(authorToken).Push("--no-verify").Fails().Says("revoked")
	if err := os.RemoveAll(w.Remote + "/seconder/tokens"); err != nil {
		t.Fatal(err)
	}
	author.With(authorToken).Push("--no-verify").Fails().Says("cannot read its token")
	guardWithHook(w, s)
	author.Push("--no-verify").Exits(0)
}
