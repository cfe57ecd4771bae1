package backup_test

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"seconder/internal/core/gate"
	"seconder/internal/desk"
	"seconder/internal/desk/backup"
	"seconder/internal/sys/archive"
	"seconder/test/deskrig"
)

func TestAnExportCountsOnlyInAnUnusedLedger(t *testing.T) {
	t.Parallel()
	r, owner := deskrig.New(t, ""), deskrig.Person("owner")
	r.Branch("fee")
	r.Commit("Add the fee", deskrig.Files{"fee.go": "return total / n\n"})
	p := r.Propose()
	ctx := t.Context()
	r.Review(p, deskrig.Approve)
	var exported bytes.Buffer
	r.Check(backup.Keeper{Desk: r.Desk}.Export(ctx, &exported))
	file, err := archive.Receive(&exported)
	r.Check(err)
	defer file.Close()
	useNewLedger := func() {
		d, err := desk.Open(ctx, filepath.Join(t.TempDir(), "ledger.db"), r.Store, desk.Create)
		r.Check(err)
		t.Cleanup(func() { r.Check(d.Close()) })
		r.Desk = d
	}
	take := func() backup.Imported {
		done, err := backup.Keeper{Desk: r.Desk}.Import(ctx, owner, backup.Import{File: file})
		r.Check(err)
		return done
	}
	// The rig closes whichever desk it has at the end.
	original := r.Desk
	defer func() { r.Desk = original }()

	useNewLedger()
	_, err = backup.Keeper{Desk: r.Desk}.Import(ctx, r.Author, backup.Import{File: file})
	refused(t, err, "only a person can import")
	restored := take()
	if !restored.Restored || restored.Added == 0 {
		t.Errorf("an unused ledger gets %+v", restored)
	}
	r.Expect(p, gate.Approved)

	useNewLedger()
	_, err = r.Desk.AddDefect(ctx, owner, "The fee is wrong", "")
	r.Check(err)
	_, err = backup.Keeper{Desk: r.Desk}.Import(ctx, owner, backup.Import{File: file, Restore: true})
	refused(t, err, "this clone has records already")
	if got := take(); got != (backup.Imported{Added: restored.Added}) {
		t.Errorf("a ledger in use gets %+v; want %d records as history", got, restored.Added)
	}
	if got := take(); got != (backup.Imported{Present: restored.Added}) {
		t.Errorf("a second import gets %+v; want nothing added", got)
	}
	r.Expect(p, gate.Held, gate.NoReview)
}

func refused(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got the error %v; want one that says %q", err, words)
	}
}
