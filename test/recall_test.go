package test

import (
	"database/sql"
	"strings"
	"testing"

	"seconder/test/world"
)

// A decision takes the patch from the ledger where it can. It must come out the same when git has to write it.
func TestAStoredPatchOnlySavesTime(t *testing.T) {
	t.Parallel()
	for name, files := range map[string]world.Files{"text": {"fee.go": "package shop\n"}, "binary": {"fee.go": "package shop\n", "logo.png": "\x00\x01"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := world.New(t)
			author := w.Start(world.Options{})
			author.Commit(files)
			author.Review()
			recalled := author.Status().Says(strings.Fields(author.Sh("git diff --binary --full-index origin/main HEAD | git patch-id --verbatim").Stdout)[0])

			db, err := sql.Open("sqlite", w.Repo+"/.git/seconder/ledger.db")
			if err != nil {
				t.Fatal(err)
			}
			defer db.Close()
			if _, err := db.ExecContext(t.Context(), "DROP TRIGGER texts_never_change; UPDATE texts SET content = x'00'"); err != nil {
				t.Fatal(err)
			}
			if asked := author.Status(); asked.Stdout != recalled.Stdout {
				t.Errorf("with the stored patch:\n%s\nwithout it:\n%s", recalled, asked)
			}
		})
	}
}
