package test

import (
	"database/sql"
	"errors"
	"path/filepath"
	"testing"

	_ "modernc.org/sqlite" // The driver.

	"seconder/test/world"
)

func TestANewerLedgerAdmitsNothing(t *testing.T) {
	w := world.New(t)
	author := w.Start(world.Options{})
	author.Commit(world.Files{"fee.go": "package fee\n"})
	author.Review().Admitted("approved")

	db, err := sql.Open("sqlite", filepath.Join(w.Repo, ".git/seconder/ledger.db"))
	if err != nil {
		t.Fatal(err)
	}
	_, err = db.ExecContext(t.Context(), "INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)")
	if err := errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
	author.Status().Exits(1).Says("upgrade seconder")
	author.Review().Exits(1).Says("upgrade seconder")
	author.Push().Fails().Says("upgrade seconder")
}
