package team_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	fake "seconder/test/notifytest"
	"seconder/test/world"
)

// The Telegram ids of the person who is listed, and of one who is not.
const owner, stranger = 5, 6

func pageBy(t *testing.T, w *world.World, people string, env ...string) {
	config, err := os.ReadFile(w.Config)
	if err != nil {
		t.Fatal(err)
	}
	w.Write(filepath.Dir(w.Config), world.Files{"config.yml": string(config) + "pages:\n" + people})
	w.Env = append(w.Env, env...)
}

func telegramFor(t *testing.T, w *world.World, more string) *fake.Bot {
	bot := fake.Telegram(t)
	pageBy(t, w, fmt.Sprintf("  owner: {telegram: {token_env: BOT, user_id: %d, base_url: %q}}\n%s", owner, bot.URL, more), "BOT="+fake.BotToken)
	return bot
}

func arrives(w *world.World, s *fake.Service, text string) {
	w.Until("a message with "+text, func() bool { return strings.Contains(strings.Join(s.Got(), "\n"), text) })
}

func TestAHoldPagesEachPersonOnce(t *testing.T) {
	t.Parallel()
	w, slack, hook := world.New(t), fake.Slack(t), fake.Webhook(t)
	rev := w.AddReviewer("rev", "acme")
	pageBy(t, w, "  owner: {slack: {url_env: CHAT}}\n  lead: {webhook: {url_env: HOOK, secret_env: SIGN}}\nforges: {team/shop: {token_env: FORGE}}\n",
		"CHAT="+slack.URL+fake.SlackPath, "HOOK="+hook.URL+fake.WebhookPath, "SIGN="+fake.WebhookSecret, "FORGE="+fake.Mark)
	author := w.Start(world.Options{Policy: "checks: [{name: env, run: 'env > $HOME/env'}]\n"})
	rev.Will(world.Answer{Risk: "high"})
	hook.Fail(fake.Fault{Status: 500})

	// The runner pages, although the caller has gone.
	author.Commit(world.Files{"fee.go": "package shop\n"}, "-m", "Charge a fee")
	id := author.Review("--no-wait").Decision().Candidate
	arrives(w, slack, "What: Charge a fee\nWhy (risk-high): rev rated the risk high")
	arrives(w, slack, "Do: seconder clear "+id)
	w.Until("the failure to show", func() bool {
		return strings.Contains(w.Process().Run("seconder", "inbox").Stdout, "could not page lead by webhook")
	})
	w.Process().Run("seconder", "doctor").Exits(1).Says("a page to lead by webhook has not arrived")

	w.Upstream(world.Files{"tax.go": "package tax\n"})
	author.Rebase()
	author.Push().Fails().Says("risk-high")
	w.Process().Run("seconder", "worker", "--once").Exits(0)
	w.Person().Run("seconder", "clear").Exits(0)
	w.Until("the page to be dropped", func() bool { return strings.Contains(w.Process().Run("seconder", "doctor").Stdout, "never arrived") })
	author.Run("seconder", "land").Exits(0)
	if got := slack.Got(); len(got) != 1 {
		t.Errorf("the owner got %q", got)
	}

	files, _ := filepath.Glob(filepath.Join(w.Repo, ".git/seconder/ledger.db*"))
	for _, file := range append(files, filepath.Join(w.Home, "env")) {
		if content, err := os.ReadFile(file); (err != nil && !strings.Contains(file, ".db-")) || bytes.Contains(content, []byte(fake.Mark)) {
			t.Errorf("%s holds a secret, or cannot be read: %v", file, err)
		}
	}
}

func TestAPageLinksToTheChangeWhileThatIsShown(t *testing.T) {
	t.Parallel()
	w, slack := world.New(t), fake.Slack(t)
	w.AddReviewer("rev", "acme").Will(world.Answer{Risk: "high"})
	pageBy(t, w, "  owner: {slack: {url_env: CHAT}}\n", "CHAT="+slack.URL+fake.SlackPath)
	author := w.Start(world.Options{})
	link, ui := w.Person().UI()
	site, _, _ := strings.Cut(link, "/ui/enter")
	author.Commit(world.Files{"fee.go": "package shop\n"})
	id := author.Review().Decision().Candidate
	arrives(w, slack, "\nSee: "+site+"/ui/shop/changes/"+id+" or run seconder ui "+id+"\n")
	v := w.Visitor()
	if v.Get(link); !strings.Contains(v.Get(site+"/ui/shop/changes/"+id).HTML, "fee.go") {
		t.Error("the link does not lead to the change")
	}

	ui.Signal(syscall.SIGKILL)
	ui.Wait()
	author.Commit(world.Files{"fee.go": "package store\n"})
	arrives(w, slack, "\nSee: seconder ui "+author.Review().Decision().Candidate+"\n")
}

func TestAPushDoesNotWaitForAChannel(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	w.AddReviewer("rev", "acme").Will(world.Answer{Risk: "high"})
	w.Write(w.Bin, world.Files{"notice": "#!/bin/sh\nuntil [ -e $HOME/pushed ]; do sleep 0.05; done\necho \"$SECONDER_PAGE_TEXT\" >> $HOME/notices\n"})
	pageBy(t, w, "  owner: {command: [notice]}\n")
	author := w.Start(world.Options{})
	author.Commit(world.Files{"fee.go": "package shop\n"})
	author.Push().Fails().Says("risk-high")
	// Had the push waited, the command would have timed out, and no retry would come unasked.
	w.Write(w.Home, world.Files{"pushed": ""})
	w.Until("the notice", func() bool {
		text, _ := os.ReadFile(filepath.Join(w.Home, "notices"))
		return bytes.Contains(text, []byte("Do: seconder clear"))
	})
}

func TestAWorkerRestartsAReviewWhoseRunnerDied(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	w.Write(w.Bin, world.Files{"dying": "#!/bin/sh\necho run >> " + w.Path("runs") + "\nkill -9 $PPID\n"})
	w.Write(filepath.Dir(w.Config), world.Files{"config.yml": "reviewers: {rev: {command: [dying], vendor: acme}}\n"})
	author := w.Start(world.Options{})
	author.Commit(world.Files{"fee.go": "package shop\n"})
	id := author.Review("--no-wait").Decision().Candidate
	w.Until("the runner's end", func() bool { _, err := os.Stat(w.Path("runs")); return err == nil })
	w.AddReviewer("rev", "acme")
	w.Until("a restart", func() bool {
		return strings.Contains(w.Process().Run("seconder", "worker", "--once").Exits(0).Stdout, id+" restarted its review")
	})
	w.Until("the approval", func() bool { return author.Status().Code == 0 })
	w.Process().In(w.Home).Run("seconder", "worker", "--once").Exits(1).Says("there is no ledger here")
}

func TestAnswersOnTelegram(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	rev := w.AddReviewer("rev", "acme")
	bot := telegramFor(t, w, "")
	author := w.Start(world.Options{})
	answer := func(from int64, text string, more fake.Fields, reply string) {
		t.Helper()
		before := len(bot.Got())
		bot.Write(from, text, more)
		w.Process().Run("seconder", "worker", "--once").Exits(0)
		if got := strings.Join(bot.Got()[before:], "\n"); !strings.Contains(got, reply) || (reply == "") != (got == "") || bot.Waiting() > 0 {
			t.Fatalf("%s was answered %q, and not %q", text, got, reply)
		}
	}
	rev.Will(world.Answer{Raw: new("no verdict")})
	author.Commit(world.Files{"fee.go": "return total / n\n"})
	first := author.Review().Held("review-failed").Decision().Candidate
	answer(owner, "/approve "+first, nil, "no reviewer has read")
	rev.Will(world.Rejection("fee.go", "total / n"), world.Answer{Risk: "high"})
	author.Review().Held("changes-requested")
	answer(owner, "/approve "+first, nil, "rev rejected "+first+" (session ")

	author.Commit(world.Files{"fee.go": "return share(total)\n"})
	id := author.Review().Held("risk-high").Decision().Candidate
	arrives(w, &bot.Service, "Do: answer /approve "+id)
	answer(owner, "/waive "+first+" fine", nil, "superseded by "+id)
	answer(stranger, "/approve "+id, nil, "your user_id, 6, is not listed")
	answer(owner, "/approve "+id, fake.Fields{"sender_chat": fake.Fields{"id": -9}}, "in a chat's name")
	answer(owner, "/approve "+id, fake.Fields{"forward_origin": fake.Fields{"type": "user"}}, "forwarded")
	answer(owner, "/approve "+id, fake.Fields{"edit_date": 1}, "edited")
	answer(owner, "/approve@other_bot "+id, nil, "")
	answer(owner, "/approve "+id, fake.Fields{"date": 1e9}, "a verdict came after your message")
	answer(owner, "/approve c00000000", nil, "no candidate c00000000 in what I read for you (shop)")
	answer(owner, "/waive "+id, nil, "a reason goes on the record")
	author.Status().Held("risk-high")

	answer(owner, "/Approve@Gate_bot "+strings.ToUpper(id), nil, "Recorded the clearance")
	author.Status().Admitted("approved")
	answer(owner, "/hold "+id+" not today", nil, "Recorded the hold")
	author.Status().Held("person-hold").Says("owner (a person) put a hold on this work: not today")
	w.Person().Run("seconder", "release").Exits(0)
	bot.Forget()
	answer(owner, "/help", nil, "Answer a page with")
	author.Status().Admitted("approved")

	// One reader serves every clone that pages through the bot.
	w.Process().Git("clone", "-q", w.Remote, w.Path("till"))
	other := author.In(w.Path("till"))
	other.Run("seconder", "init").Exits(0)
	other.Commit(world.Files{"tax.go": "package tax\n"})
	id = other.Review().Held("risk-high").Decision().Candidate
	arrives(w, &bot.Service, "till: "+id+" needs owner")
	w.Process().Start("seconder", "worker")
	w.Process().Start("seconder", "worker")
	bot.Write(owner, "/waive "+id+" it is urgent", nil)
	arrives(w, &bot.Service, "Recorded the waiver of "+id)
	other.Status().Admitted("waived")
	if bot.Conflicts() > 0 {
		t.Error("two workers read the bot at once")
	}
}

func TestAServerPagesAndTakesAnswers(t *testing.T) {
	onBoth(t, func(t *testing.T, database string) {
		w, slack := world.New(t), fake.Slack(t)
		w.AddReviewer("rev", "acme").Will(world.Answer{Risk: "high"})
		bot := telegramFor(t, w, "  lead: {slack: {url_env: CHAT}, projects: [shop]}\n  guest: {slack: {url_env: CHAT}, projects: [other]}\n")
		w.Env = append(w.Env, "CHAT="+slack.URL+fake.SlackPath)
		slack.Fail(fake.Fault{Status: 503})
		claude := w.Start(world.Options{NoInit: true})
		s := w.Serve(database, "--url", "https://gate.example.invalid")
		s.Guard()
		author, person := s.Login(claude, "first", "author"), s.Login(w.Process(), "second", "author")
		person = person.With("SECONDER_TOKEN=" + s.Token("owner", "person"))
		author.Commit(world.Files{"fee.go": "package shop\n"})
		id := author.Review().Held("risk-high").Decision().Candidate
		arrives(w, &bot.Service, "shop: "+id+" needs owner")
		arrives(w, &bot.Service, "\nSee: https://gate.example.invalid/ui/shop/changes/"+id+"\n")
		w.Until("the failure to show", func() bool {
			return strings.Contains(person.Run("seconder", "inbox").Stdout, "could not page lead by slack")
		})
		person.Run("seconder", "doctor").Says("a page to lead by slack has not arrived")

		bot.Write(owner, "/approve "+id, nil)
		arrives(w, &bot.Service, "Recorded the clearance")
		author.Status().Admitted("approved")
		// Either this sweep or the server's own drops the page that is needed no more.
		swept := w.Process().Run("seconder", "worker", "--once", "--json", "--database", s.Database).Exits(0).Stdout
		w.Until("the page to be dropped", func() bool { return strings.Contains(swept+s.SoFar().Output(), `"dropped"`) })
		if log := s.SoFar().Output(); len(bot.Got()) != 2 || strings.Contains(log, "guest") || strings.Contains(log, fake.Mark) {
			t.Errorf("the owner got %q, and the log is %s", bot.Got(), log)
		}
	})
}
