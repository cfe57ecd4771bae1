package roster_test

import (
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/desk/roster"
	"seconder/internal/sys/caller"
	"seconder/internal/sys/ledger"
)

func TestASeatIsLiveByItsProcessOrElseItsLease(t *testing.T) {
	l, err := ledger.Open(t.Context(), filepath.Join(t.TempDir(), "ledger.db"), ledger.Create)
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	child := exec.Command("true")
	if err := child.Run(); err != nil {
		t.Fatal(err)
	}
	running, ended, elsewhere := caller.Self(), caller.Self(), caller.Self()
	ended.PID, elsewhere.Space = child.Process.Pid, "another machine"

	start := time.Now()
	cases := []struct {
		id            string
		process, host record.Process
		during, after bool
	}{
		{id: "running", process: running, during: true, after: true},
		{id: "ended", process: ended},
		{id: "elsewhere", process: elsewhere, during: true},
		{id: "hosted", host: running, during: true},
		{id: "orphaned", host: ended},
		{id: "hidden", during: true},
	}
	stored := &record.Roster{Meta: record.Meta{ID: "roster"}}
	entries := []ledger.Entry{{Record: stored}}
	for _, c := range cases {
		stored.Members = append(stored.Members, record.Member{ID: c.id, Caller: record.Caller{Process: c.process}})
		entries = append(entries, ledger.Entry{Keys: []ledger.Key{keys.Presence(c.id)},
			Record: &record.Presence{Meta: record.Meta{ID: c.id}, Member: c.id, Host: c.host, Until: start.Add(time.Minute)}})
	}
	if err := l.Append(t.Context(), ledger.Guard{}, entries...); err != nil {
		t.Fatal(err)
	}
	during, err := roster.Read(t.Context(), l, start)
	if err != nil {
		t.Fatal(err)
	}
	after, err := roster.Read(t.Context(), l, start.Add(time.Hour))
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range cases {
		if during.Members[i].Live != c.during || after.Members[i].Live != c.after {
			t.Errorf("%s: live during its lease %t and after it %t; want %t and %t", c.id, during.Members[i].Live, after.Members[i].Live, c.during, c.after)
		}
	}
}
