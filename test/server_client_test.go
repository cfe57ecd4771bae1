package test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seconder/test/world"
)

// teamOfOne returns a server, and an author who is logged in to it.
func teamOfOne(t *testing.T, policy string) (*world.World, *world.Server, *world.Actor) {
	t.Parallel()
	w := world.New(t)
	claude := w.Start(world.Options{NoInit: true, Policy: policy})
	s := w.Serve("")
	s.Guard()
	return w, s, s.Login(claude, "first", "author")
}

// beside puts a caller in the clone, and on the machine, that Login gave the author.
func beside(author, caller *world.Actor) *world.Actor {
	return caller.In(author.Dir).With("XDG_CONFIG_HOME=" + filepath.Dir(author.Dir) + "/config")
}

// keepsNoSecret checks the author's clone and user configuration.
func keepsNoSecret(t *testing.T, author *world.Actor, secret string) {
	t.Helper()
	err := filepath.WalkDir(filepath.Dir(author.Dir), func(path string, _ fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), secret) {
			t.Errorf("%s holds the secret", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestWithoutServerOrTokenAPushIsHeldAndACommitIsNot(t *testing.T) {
	w, s, author := teamOfOne(t, "")
	start := w.Tip()
	author.Commit(world.Files{"fee.go": mcpFee})
	author.Review().Admitted("approved")
	author.Run("seconder", "doctor").Exits(0).Says("knows this clone as first")
	held := func(as *world.Actor, says string) {
		t.Helper()
		as.Push().Fails().Says(says)
		as.Status().Exits(1).Says(says)
		as.Run("seconder", "land").Exits(1).Says(says)
		as.Run("seconder", "doctor").Fails().Says(says)
		as.Git("commit", "-q", "--amend", "-m", "without "+says)
		as.Git("push", "-qf", "origin", "work")
		if w.Tip() != start {
			t.Fatal("main moved")
		}
	}
	held(author.With("XDG_CONFIG_HOME="+w.Path("elsewhere")), "there is no token")
	held(author.With("SECONDER_TOKEN=seconder_wrong"), "does not know this token")
	s.Kill()
	held(author, "cannot reach "+s.URL)
	s.Restart()
	author.Push().Exits(0)
	w.Reviewer("rev").WasCalled(1)
}

func TestLogin(t *testing.T) {
	w, s, author := teamOfOne(t, "")
	login := func(as *world.Actor, stdin string) world.Result {
		as = as.With()
		as.Stdin = stdin
		return as.Run("seconder", "login", s.URL)
	}
	for _, scope := range []string{"person", "admin"} {
		secret := s.Token("owner", scope)
		login(author, secret).Exits(1).Says("never stored")
		keepsNoSecret(t, author, secret)
	}
	login(author, "").Exits(1).Says("one word")
	login(author, "\ufeff"+s.Token("second", "author")+"\r\n").Exits(0).Says("as second")
	author.Run("seconder", "doctor").Says("knows this clone as second")
	person := beside(author, w.Person())
	person.Token = s.Token("third", "reviewer")
	login(person, "").Exits(0).Says("Token for " + s.URL).Says("as third")

	s.Admin("project", "add", "mill", w.Remote)
	login(author, s.Admin("token", "create", "first", "--scope", "author", "--project", "mill")).Exits(1).Says("only a person can move")
	other := w.Serve(w.Path("other.db"))
	other.Guard()
	move := "SECONDER_TOKEN=" + other.Token("first", "author")
	author.With(move).Run("seconder", "login", other.URL).Exits(1).Says("only a person can move")
	author.Run("seconder", "logout").Exits(1).Says("only a person can")
	author.Run("seconder", "uninstall").Exits(1).Says("only a person can")
	author.Run("seconder", "init").Exits(0).Says(s.URL)

	person.With(move).Run("seconder", "login", other.URL).Exits(0)
	keepsNoSecret(t, author, person.Token)
	person.Run("seconder", "logout").Exits(0)
	keepsNoSecret(t, author, strings.TrimPrefix(move, "SECONDER_TOKEN="))
	author.Commit(world.Files{"fee.go": mcpFee})
	author.Push().Fails().Says("seconder init")
}

func TestAPersonTypesTheirToken(t *testing.T) {
	w, s, author := teamOfOne(t, "review: {max_rounds: 1}\n")
	w.Reviewer("rev").Will(world.Rejection("fee.go", "total / n"), world.Answer{})
	author.Commit(world.Files{"fee.go": "return total / n\n"})
	author.Review().Held("changes-requested")
	// Only its branch, in this holder's clone, ties the new version to the thread.
	author.Commit(world.Files{"fee.go": "return share(total)\n"}, "--amend", "--no-edit")
	author.Status().Held("round-limit")
	author.Run("seconder", "waive", "--reason", "urgent").Exits(1).Says("author token cannot clear, waive, hold or release a change").Says("have a person run it")

	person := beside(author, w.Person())
	person.Run("seconder", "clear").Exits(1).Says("give their token when it is asked for")
	person.Token = "seconder_mistyped"
	if r := person.Run("seconder", "clear").Exits(1).Says("does not know this token"); strings.Contains(r.Output(), "seconder login") {
		t.Errorf("login would refuse a person's token: %v", r)
	}
	person.Token = s.Token("owner", "person")
	if r := person.Run("seconder", "clear").Exits(0); strings.Count(r.Terminal, "Your own token") != 1 {
		t.Errorf("want one question for the token: %v", r)
	}
	keepsNoSecret(t, author, person.Token)
	author.Review().Admitted("approved")
	author.Run("seconder", "log").Says("owner (a person)")
}

func TestMCPToolsTalkToTheServer(t *testing.T) {
	w, s, author := teamOfOne(t, mcpSeats)
	second := s.Login(w.Agent("claude", "second"), "second", "reviewer")
	second.Run("seconder", "seat", "join", "--role", "reviewer").Exits(0)
	lead := s.Login(w.Agent("claude", "lead"), "lead", "lead")
	writer, reviewer := connectMCP(t, w, author, "claude-code"), connectMCP(t, w, second, "claude-code")
	in := func(a *world.Actor, args mcpArgs) mcpArgs { args["checkout"] = a.Dir; return args }

	author.Commit(world.Files{"fee.go": mcpFee})
	submitted := writer.send("submit_for_review", in(author, mcpArgs{}))
	inbox := reviewer.call("review_inbox", in(second, mcpArgs{"wait_seconds": 45}))
	reviewer.want(len(inbox.Items) == 1, "one review", inbox)
	read := reviewer.call("review_candidate", in(second, mcpArgs{"candidate": inbox.Items[0].Candidate}))
	reviewer.want(strings.Contains(read.text, "total / n"), "the patch, which this clone lacks", read)
	writer.refused("review_verdict", in(author, approvalOf(read)), "author token cannot answer")
	rejection := in(second, approvalOf(read))
	rejection["verdict"], rejection["findings"] = "changes", []mcpArgs{{"file": "fee.go", "quote": "total / n", "problem": "n can be 0", "require": "check it", "severity": "blocking"}}
	reviewer.call("review_verdict", rejection)
	held := writer.result(submitted)
	writer.want(len(held.Findings) == 1 && held.Needs == "author", "the finding", held)

	writer.call("dispose_finding", in(author, mcpArgs{"finding": held.Findings[0].ID, "wrong": "n is never 0"}))
	waiver := mcpArgs{"candidate": held.Candidate, "reason": "urgent"}
	writer.refused("waive_review", in(author, waiver), "author token cannot")
	connectMCP(t, w, lead, "claude-code").call("waive_review", in(lead, waiver))
	status := writer.call("review_status", in(author, mcpArgs{}))
	writer.want(status.State == "waived", "the lead's waiver", status)
	s.Kill()
	writer.refused("review_status", in(author, mcpArgs{}), "cannot reach")
}
