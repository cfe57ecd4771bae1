package api_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seconder/internal/clone/client"
	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/audit"
	"seconder/internal/desk/ops"
	"seconder/internal/desk/report"
)

const (
	fee     = "return total / n\n"
	denied  = http.StatusUnprocessableEntity
	approve = `{"verdict": "approve", "risk": "low", "risk_reason": "small", "summary": "sound"}`
)

// submit returns the candidate.
func submit(t *testing.T, c *client.Client, p record.Proposal, pack []byte) *record.Candidate {
	t.Helper()
	call(t, c, ops.Submit, p, pack)
	return call(t, c, ops.Candidate, ops.ID{ID: call(t, c, ops.Decide, p, nil).Candidate}, nil)
}

func approval(c *record.Candidate) desk.Verdict {
	return desk.Verdict{Candidate: c.ID, PatchID: c.PatchID, Reply: approve}
}

func (s *site) seated(holder string, scope record.Scope) *client.Client {
	c := s.client(holder, scope)
	call(s.t, c, ops.Join, ops.Roles{Roles: []string{"reviewer"}}, nil)
	return c
}

func TestOnlyTheTokenSaysWhoCalls(t *testing.T) {
	s := plainSite(t)
	p, pack := s.change("fee.go", fee)
	c := submit(t, s.client("first", "author"), p, pack)
	same, other := s.seated("First", "reviewer"), s.seated("second", "reviewer")

	unchanged := s.storesNothing()
	seat := text(record.Caller{Kind: record.CallerPerson, User: "second", Session: "another", Token: record.ScopePerson})
	claims := fmt.Sprintf(`"by": %s, "seat": %[1]s, "caller": %[1]s, "holder": "second", "session": "another", "scope": "person"`, seat)
	body := fmt.Sprintf(`{%s, "input": {%[1]s, %s}`, claims, text(approval(c))[1:])
	status, answer := s.post(same.Secret, ops.Verdict.Route, body, ops.VendorHeader, "acme", "Seconder-Holder", "second", "X-Forwarded-User", "second")
	if status != denied || !strings.Contains(answer, "you wrote this change") {
		t.Errorf("an author's verdict under another name: %d %s", status, answer)
	}
	unchanged()

	other.Vendor = "acme"
	call(t, other, ops.Verdict, approval(c), nil)
	if d := call(t, same, ops.Decide, p, nil); d.State != gate.Approved || d.Reviews[0].Vendor != "" {
		t.Errorf("want an approval with no vendor, since the token names none: %s", text(d))
	}
}

func TestAHeaderDoesNotReplaceATokensVendor(t *testing.T) {
	s := plainSite(t)
	token := must(s.backend.CreateToken(t.Context(), ops.Token{Holder: "first", Scope: "author", Project: "shop", Vendor: "anthropic"}))
	p, pack := s.change("fee.go", fee)
	c := text(submit(t, &client.Client{URL: s.url, Project: "shop", Secret: token.Secret, Vendor: "acme"}, p, pack))
	if !strings.Contains(c, "anthropic") || strings.Contains(c, "acme") {
		t.Errorf("the candidate is %s", c)
	}
}

func TestALeadOnlyWaivesAndOnlyOthersWork(t *testing.T) {
	s := plainSite(t)
	lead := s.client("lead", "lead")
	own, ownPack := s.change("own.go", "package own\n")
	submit(t, s.client("lead", "author"), own, ownPack)
	unseen, unseenPack := s.change("unseen.go", "package unseen\n")
	others, othersPack := s.change("fee.go", fee)
	submit(t, s.client("first", "author"), others, othersPack)

	unchanged := s.storesNothing()
	for _, op := range []func(desk.Act, []byte, string){
		func(a desk.Act, pack []byte, says string) { refused(t, lead, ops.PreviewAct, a, pack, denied, says) },
		func(a desk.Act, pack []byte, says string) { refused(t, lead, ops.Act, a, pack, denied, says) },
	} {
		for _, kind := range []record.ExceptionKind{record.Clearance, record.Hold, record.Release} {
			op(desk.Act{Kind: kind, Proposal: own, Reason: "urgent"}, nil, "only a person")
			op(desk.Act{Kind: kind, Proposal: others, Reason: "urgent"}, nil, "only a person")
		}
		for _, kind := range []record.ExceptionKind{record.PausedPush, record.Restart, record.Pause, ""} {
			op(desk.Act{Kind: kind, Proposal: others, Reason: "urgent"}, nil, "")
		}
		for _, own.Owner = range []string{"", "first"} {
			op(desk.Act{Kind: record.Waiver, Proposal: own, Reason: "urgent"}, nil, "own")
			unseen.Owner = own.Owner
			op(desk.Act{Kind: record.Waiver, Proposal: unseen, Reason: "urgent"}, unseenPack, "")
		}
	}
	unchanged()
	if d := call(t, lead, ops.Act, desk.Act{Kind: record.Waiver, Proposal: others, Reason: "urgent"}, nil); d.State != gate.Waived {
		t.Errorf("a lead's waiver of another's change gave %s", text(d))
	}
}

func TestForgedTipsChangeNoDecision(t *testing.T) {
	s := plainSite(t)
	author := s.client("first", "author")
	// Were this commit the trunk, its policy would admit anything. Were the head the tip, nothing would be left to review.
	p, _ := s.change(".seconder.yml", "mode: off\n")
	lax := p.Head
	p.Head = s.commit("fee.go", fee)
	s.seated("second", "reviewer")
	submit(t, author, p, s.pack(p.Head))
	honest := call(t, author, ops.Decide, p, nil)
	if !honest.Holds(gate.NoReview) {
		t.Fatalf("the honest decision is %s", text(honest))
	}
	for name, forge := range map[string]func(*record.Proposal){
		"a lax trunk":       func(p *record.Proposal) { p.PolicyCommit = lax },
		"the head as trunk": func(p *record.Proposal) { p.PolicyCommit = p.Head },
		"the head as tip":   func(p *record.Proposal) { p.Tip = p.Head },
		"no tips":           func(p *record.Proposal) { p.Tip, p.PolicyCommit = "", "" },
		"another owner":     func(p *record.Proposal) { p.Owner = "second" },
	} {
		forged := p
		forge(&forged)
		for _, d := range []gate.Decision{call(t, author, ops.Decide, forged, nil), call(t, author, ops.DecidePush, forged, nil)} {
			if text(d) != text(honest) {
				t.Errorf("%s gives\n%s, not\n%s", name, text(d), text(honest))
			}
		}
		if d := call(t, author, ops.DecideLandingPush, desk.Landing{Whole: forged}, nil); !d.Holds(gate.NoReview) {
			t.Errorf("%s lands as %s", name, text(d))
		}
	}
	verdict := approval(call(t, author, ops.Candidate, ops.ID{ID: honest.Candidate}, nil))
	s.git("", "checkout", "-q", "--detach", s.main)
	verdict.PolicyCommit = s.commit(".seconder.yml", "review: {by: [\"role:friend\"]}\n")
	call(t, author, ops.Submit, record.Proposal{Target: p.Target, Head: verdict.PolicyCommit}, s.pack(verdict.PolicyCommit))
	friend := s.client("friend", "reviewer")
	call(t, friend, ops.Join, ops.Roles{Roles: []string{"friend"}}, nil)
	refused(t, friend, ops.Verdict, verdict, nil, denied, "does not hold review.by")
}

func TestAForgedOwnerLeavesNoThread(t *testing.T) {
	s := plainSite(t)
	person := s.client("owner", "person")
	for _, scope := range []record.Scope{"author", "reviewer", "lead"} {
		author, file := s.client(string(scope), scope), string(scope)+".go"
		p, pack := s.change(file, "first by "+file+"\n")
		held := submit(t, author, p, pack)
		call(t, person, ops.Act, desk.Act{Kind: record.Hold, Proposal: held.Proposal, Reason: "wait"}, nil)
		p, pack = s.change(file, "all new in "+file+"\n")
		p.Owner = "another"
		if c := submit(t, author, p, pack); c.Thread != held.Thread || c.Proposal.Owner != string(scope) {
			t.Errorf("a %s left the held thread %s: %s", scope, held.Thread, text(c))
		}
	}
}

// The change continues two threads and is filed in the later one. Only the author's branch ties it to the held one.
func TestTheHookSeesTheThreadsOfTheAuthorsBranch(t *testing.T) {
	s := plainSite(t)
	first, second, reviewer := s.client("first", "author"), s.client("second", "author"), s.seated("third", "reviewer")
	person, hook := s.client("owner", "person"), s.client("git-server", "hook")
	for file, more := range map[string]string{"same.go": "", "extended.go": "and a little more\n"} {
		p, pack := s.change(file, "what a person stopped in "+file+"\n")
		held := submit(t, first, p, pack)
		call(t, person, ops.Act, desk.Act{Kind: record.Hold, Proposal: held.Proposal, Reason: "wait"}, nil)
		others := "another's work in " + file + "\n"
		p, pack = s.change(file, others)
		submit(t, second, p, pack)
		if more != "" {
			p, pack = s.change(file, others+more)
		}
		call(t, reviewer, ops.Verdict, approval(submit(t, first, p, pack)), nil)

		pushed := p
		pushed.Branch = p.Target
		if d := call(t, first, ops.Decide, p, nil); !d.Holds(gate.PersonHold) {
			t.Fatalf("%s: the author is told %s", file, text(d))
		} else if d := call(t, hook, ops.DecidePush, pushed, nil); !d.Holds(gate.PersonHold) {
			t.Errorf("%s: the hook misses the hold, and says %s", file, d.State)
		}
		call(t, person, ops.Act, desk.Act{Kind: record.Release, Proposal: held.Proposal, Seen: 1 << 40}, nil)
		if d := call(t, hook, ops.DecidePush, pushed, nil); d.State != gate.Approved {
			t.Errorf("%s: after the release the hook says %s", file, text(d))
		}
	}
}

func TestNoProjectSeesAnothers(t *testing.T) {
	s := plainSite(t)
	p, pack := s.change("fee.go", fee)
	author := s.client("first", "author")
	c := submit(t, author, p, pack)
	call(t, s.seated("second", "reviewer"), ops.Verdict, approval(c), nil)
	defect := call(t, author, ops.AddDefect, ops.NewDefect{Title: "a secret"}, nil)
	call(t, s.client("owner", "person"), ops.Pause, ops.NewPause{Milliseconds: 600_000, Reason: "urgent"}, nil)

	mill := &client.Client{URL: s.url, Project: "mill", Secret: s.token("first", "person", "mill").Secret}
	id := ops.ID{ID: c.ID}
	refused(t, mill, ops.Candidate, id, nil, denied, "no candidate")
	refused(t, mill, ops.Show, id, nil, denied, "no candidate")
	refused(t, mill, ops.Evidence, id, nil, denied, "no candidate")
	refused(t, mill, ops.Patch, id, nil, denied, "no candidate")
	refused(t, mill, ops.Packet, id, nil, denied, "no candidate")
	refused(t, mill, ops.Brief, id, nil, denied, "no candidate")
	refused(t, mill, ops.Verdict, approval(c), nil, denied, "no candidate")
	refused(t, mill, ops.Defect, ops.ID{ID: defect.ID}, nil, denied, "no defect")
	refused(t, mill, ops.Decide, p, nil, http.StatusConflict, "lacks the change's commits")
	refused(t, mill, ops.ShowChange, p, nil, http.StatusConflict, "lacks the change's commits")
	refused(t, mill, ops.Audit, audit.Request{From: s.main, To: p.Head}, nil, denied, "no commit")
	for route, answer := range map[string]any{
		"excerpt": call(t, mill, ops.Excerpt, ops.ExcerptRequest{Candidate: c.ID, Finding: record.Finding{File: "fee.go", Line: 1, Quote: "total / n"}}, nil),
		"latest":  call(t, mill, ops.Latest, report.Search{Branch: "work"}, nil),
		"inbox":   call(t, mill, ops.Inbox, ops.Look{}, nil),
		"defects": call(t, mill, ops.Defects, ops.None{}, nil),
		"seats":   call(t, mill, ops.Seats, ops.None{}, nil),
		"paused":  call(t, mill, ops.Paused, ops.None{}, nil),
	} {
		if got := text(answer); got != "null" && got != "[]" {
			t.Errorf("%s shows %s", route, got)
		}
	}
	if log := text(call(t, mill, ops.Log, ops.Count{}, nil)); strings.Contains(log, c.ID) || strings.Contains(log, "urgent") {
		t.Errorf("the log shows %s", log)
	}
	if d := call(t, mill, ops.Decide, p, pack); d.Admitted || len(d.Reviews) > 0 {
		t.Errorf("one project's approval or pause counts in another: %s", text(d))
	}
	// A project that does not exist gets the same answer as one that does.
	for _, mill.Project = range []string{"shop", "absent"} {
		refused(t, mill, ops.Settings, ops.None{}, nil, http.StatusForbidden, "for the project mill alone")
	}
}

func TestSecretsAreShownOnce(t *testing.T) {
	s := plainSite(t)
	admin := s.client("root", "admin")
	token := must(admin.CreateToken(t.Context(), ops.Token{Holder: "first", Scope: "author", Project: "shop", Secret: "seconder_chosen"}))
	author := &client.Client{URL: s.url, Project: "shop", Secret: token.Secret}
	p, pack := s.change("fee.go", fee)
	seen := text(submit(t, author, p, pack)) + text(call(t, author, ops.WhoAmI, ops.None{}, nil)) + text(must(admin.Tokens(t.Context())))
	refused(t, admin, ops.RevokeToken, ops.ID{ID: token.Secret}, nil, denied, "no token with that id")
	must(admin.RevokeToken(t.Context(), token.ID))
	refused(t, author, ops.Decide, p, nil, http.StatusUnauthorized, "revoked")
	author.Secret = "seconder_chosen"
	refused(t, author, ops.Decide, p, nil, http.StatusUnauthorized, "does not know")

	_, metrics := s.request(http.MethodGet, "/metrics", nil)
	kept := []byte(seen + metrics)
	for _, file := range append(must(filepath.Glob(s.path("server.db*"))), s.path("log")) {
		kept = append(kept, must(os.ReadFile(file))...)
	}
	if !bytes.Contains(kept, []byte(`"token":"`+token.ID+`","holder":"first"`)) {
		t.Error("the log does not say who called")
	}
	for _, secret := range []string{token.Secret, admin.Secret, author.Secret} {
		if bytes.Contains(kept, []byte(secret)) {
			t.Errorf("%s is in an answer, the database or the log", secret)
		}
	}
}
