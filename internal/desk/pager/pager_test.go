package pager

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/sys/config"
	"seconder/test/deskrig"
)

// reviewed returns a rig with one reviewed change, the id of its candidate, and a pager that runs a command.
func reviewed(t *testing.T, v deskrig.Verdict, command ...string) (*deskrig.Rig, string, Pager) {
	t.Parallel()
	r := deskrig.New(t, "")
	r.Branch("fee")
	r.Commit("Add the fee", deskrig.Files{"fee.go": "return total / len(items)\n"})
	id := r.Review(r.Propose(), v).Candidate
	return r, id, Pager{Project: "shop", People: []config.Person{{Name: "ana", Command: command}}, Desk: r.Desk, Reports: r.Reports()}
}

var unsure = deskrig.Verdict{Outcome: record.Unsure}

func TestAPersonIsPagedOnceForAHold(t *testing.T) {
	received := filepath.Join(t.TempDir(), "received")
	r, id, p := reviewed(t, unsure, "sh", "-c", `cat >> "$0"`, received)
	first, err := p.SendDue(t.Context(), Scope{})
	r.Check(err)
	again, err := p.SendDue(t.Context(), Scope{Everything: true})
	r.Check(err)
	if len(first) != 1 || first[0].State != record.Sent || len(again) != 0 {
		t.Fatalf("the sweeps made %+v and then %+v", first, again)
	}
	text, err := os.ReadFile(received)
	r.Check(err)
	if !strings.Contains(string(text), "seconder clear "+id) {
		t.Errorf("the page does not say what to do: %s", text)
	}
}

func TestAFailedPageIsDroppedOnceItsHoldIsGone(t *testing.T) {
	r, _, p := reviewed(t, unsure, "false")
	failed, err := p.SendDue(t.Context(), Scope{})
	r.Check(err)
	if len(failed) != 1 || failed[0].State != record.Failed || !failed[0].Retry.After(time.Now()) {
		t.Fatalf("the sweep made %+v", failed)
	}
	r.Act(deskrig.Person("ana"), record.Clearance, r.Propose())
	dropped, err := p.SendDue(t.Context(), Scope{})
	r.Check(err)
	if len(dropped) != 1 || dropped[0].State != record.Dropped {
		t.Errorf("after the clearance the sweep made %+v", dropped)
	}
}

func TestAnAnswerClearsOnlyAVerdictThatCameBeforeIt(t *testing.T) {
	r, id, p := reviewed(t, unsure)
	c := command{kind: record.Clearance, id: id, by: "ana", source: "message 1", at: time.Now().Add(-time.Hour)}
	if reply, err := p.obey(t.Context(), c); err == nil {
		t.Fatalf("an answer from before the verdict got %q", reply)
	}
	c.at = time.Now()
	_, err := p.obey(t.Context(), c)
	r.Check(err)
	r.Expect(r.Propose(), gate.Approved)
}

func TestAnAnswerNeverClearsARejection(t *testing.T) {
	r, id, p := reviewed(t, deskrig.Reject("fee.go", "return total / len(items)"))
	reply, err := p.obey(t.Context(), command{kind: record.Clearance, id: id, by: "ana", source: "message 1", at: time.Now()})
	if err == nil || r.Decide(r.Propose()).State != gate.Held {
		t.Errorf("it got %q and %v", reply, err)
	}
}
