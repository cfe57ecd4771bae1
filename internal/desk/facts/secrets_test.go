package facts_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/sys/git"
)

// TestSecretsInRealHistory scans the latest commits of each repository in SECONDER_TEST_SECRETS, a list like PATH.
// It takes every hit for a false one. Run it with -v, and read them.
func TestSecretsInRealHistory(t *testing.T) {
	repositories := filepath.SplitList(os.Getenv("SECONDER_TEST_SECRETS"))
	if len(repositories) == 0 {
		t.Skip("SECONDER_TEST_SECRETS names no repository")
	}
	const each = "1000"
	var scanned, held int
	for _, dir := range repositories {
		out, err := exec.CommandContext(t.Context(), "git", "-C", dir, "rev-list", "--max-parents=1", "--max-count="+each, "--parents", "HEAD").Output()
		if err != nil {
			t.Fatal(err)
		}
		store := storeOf(t, dir)
		for line := range strings.Lines(string(out)) {
			head, parent, _ := strings.Cut(strings.TrimSpace(line), " ")
			found, err := facts.ScanSecrets(t.Context(), store, record.Proposal{Head: head, Tip: parent, PolicyCommit: parent})
			if err != nil {
				t.Fatal(err)
			}
			for _, hit := range found.Hits {
				t.Logf("%s %.10s %s%s:%d %s", dir, head, hit.Path, hit.In, hit.Line, hit.Kind)
			}
			scanned, held = scanned+1, held+min(1, len(found.Hits))
		}
	}
	if t.Logf("%d of %d commits are held", held, scanned); 200*held > scanned {
		t.Error("that is more than 1 in 200")
	}
}

func storeOf(t *testing.T, dir string) *git.Store {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	store, err := repo.OpenStore(filepath.Join(t.TempDir(), "store.git"), true)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return store
}
