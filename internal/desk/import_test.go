package desk_test

import (
	"bytes"
	"path/filepath"
	"testing"

	"seconder/internal/core/gate"
	"seconder/internal/desk"
	"seconder/internal/sys/archive"
	"seconder/test/deskrig"
)

func TestAnExportCountsOnlyInAnUnusedLedger(t *testing.T) {
	t.Parallel()
	r, p := withChange(t)
	ctx := t.Context()
	r.Review(p, deskrig.Approve)
	var exported bytes.Buffer
	r.Check(r.Desk.Export(ctx, &exported))
	file, err := archive.Receive(&exported)
	r.Check(err)
	defer file.Close()
	useNewLedger := func() {
		d, err := desk.Open(ctx, filepath.Join(t.TempDir(), "ledger.db"), r.Store, desk.Create)
		r.Check(err)
		t.Cleanup(func() { r.Check(d.Close()) })
		r.Desk = d
	}
	take := func() desk.Imported {
		done, err := r.Desk.Import(ctx, owner, desk.Import{File: file})
		r.Check(err)
		return done
	}
	// The rig closes whichever desk it has at the end.
	original := r.Desk
	defer func() { r.Desk = original }()

	useNewLedger()
	_, err = r.Desk.Import(ctx, r.Author, desk.Import{File: file})
	refused(t, err, "only a person can import")
	restored := take()
	if !restored.Restored || restored.Added == 0 {
		t.Errorf("an unused ledger gets %+v", restored)
	}
	r.Expect(p, gate.Approved)

	useNewLedger()
	_, err = r.Desk.AddDefect(ctx, owner, "The fee is wrong", "")
	r.Check(err)
	_, err = r.Desk.Import(ctx, owner, desk.Import{File: file, Restore: true})
	refused(t, err, "this clone has records already")
	if got := take(); got != (desk.Imported{Added: restored.Added}) {
		t.Errorf("a ledger in use gets %+v; want %d records as history", got, restored.Added)
	}
	if got := take(); got != (desk.Imported{Present: restored.Added}) {
		t.Errorf("a second import gets %+v; want nothing added", got)
	}
	r.Expect(p, gate.Held, gate.NoReview)
}
