package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seconder/internal/sys/private"
	"seconder/test/world"
)

func expose(t *testing.T, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if err := os.Chmod(path, 0o755); err != nil {
			t.Fatal(err)
		}
	}
}

func wantExposed(t *testing.T, want bool, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil || private.Exposed(path) != want {
			t.Errorf("%s: want it open to others: %t (%v)", path, want, err)
		}
	}
}

func TestTheStateIsItsOwnersUnlessTheRepositoryIsShared(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{})
	dir := filepath.Join(w.Repo, ".git", "seconder")
	state := []string{dir, filepath.Join(dir, "ledger.db"), filepath.Join(dir, "store.git")}
	wantExposed(t, false, state...)

	for setting, shared := range map[string]bool{"group": true, "true": true, "0640": true, "2": true, "umask": false, "0600": false, "0": false} {
		author.Git("config", "core.sharedRepository", setting)
		expose(t, state...)
		author.Status().Exits(0)
		wantExposed(t, shared, state...)
	}
}

func TestAServersStateIsItsOwners(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	claude := w.Start(world.Options{NoInit: true})
	database, cache := w.Path("data/server.db"), w.Path("cache")
	s := w.Serve(database, "--cache", cache)
	s.Guard()
	author := s.Login(claude, "first", "author")
	author.Commit(world.Files{"fee.go": "return total / n\n"})
	author.Review().Admitted("approved")
	state, _ := filepath.Glob(cache + "/*-sha1")
	if state = append(state, database); len(state) != 2 {
		t.Fatalf("found %q", state)
	}
	wantExposed(t, false, append(state, w.Path("data"))...)

	s.Kill()
	expose(t, state...)
	s.Restart()
	wantExposed(t, false, state...)
}

func TestDirtyNamesTheUntrackedFilesThatItSends(t *testing.T) {
	t.Parallel()
	w := world.New(t)
	author := w.Start(world.Options{Files: world.Files{".gitignore": "*.log\n", "shop/pay.go": "package shop\n"}})
	w.Write(w.Repo, world.Files{".env": "MODE=test\n", "notes/\x1b[2J": "todo\n", "run.log": "ran\n", "shop/pay.go": "package pay\n"})
	said := author.In(filepath.Join(w.Repo, "shop")).Run("seconder", "review", "--dirty").Exits(0).Says("  .env\n").Says(`notes/\x1b[2J`).Output()
	if strings.Contains(said, "run.log") {
		t.Errorf("it names an ignored file:\n%s", said)
	}
}
