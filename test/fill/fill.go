// Package fill gives a world's clone a long past: a year of commits, and a ledger of their reviews.
package fill

import (
	"os"
	"strings"
	"time"

	"seconder/test/world"
)

// Options size the past.
type Options struct {
	// Reviews is the least number of reviews. Open of their threads have not landed, and the oldest of those is the first.
	Reviews, Open int
}

// Past is what was added.
type Past struct {
	Reviews, Landed int
	// Open has the latest candidate of each thread that has not landed, oldest first.
	Open []string
}

// Clone adds to main, in a world that has just started, and checks out nothing. Only the tracking
// ref moves, so nothing can be pushed afterwards.
func Clone(t world.T, w *world.World, o Options) Past {
	t.Helper()
	git := func(input string, args ...string) []string {
		cmd := w.Process().Command("git", args...)
		cmd.Stdin, cmd.Stderr = strings.NewReader(input), os.Stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("git %s: %v", args[0], err)
		}
		return strings.Fields(string(out))
	}
	s := newStory(git("", "rev-parse", "origin/main")[0], o, time.Now())
	commits := git(s.stream.String(), "fast-import", "--quiet", "--depth=10")
	git("", "update-ref", "-d", scratchRef)
	trees := git(strings.Join(commits, "\n"), "rev-list", "--no-walk=unsorted", "--no-commit-header", "--format=%T", "--stdin")
	if len(trees) != len(commits) {
		t.Fatalf("git gave %d trees for %d commits", len(trees), len(commits))
	}
	r := &recorder{commits: commits, trees: trees}
	if err := store(w.Repo+"/.git/seconder/ledger.db", r.entries(s.rounds)); err != nil {
		t.Fatalf("fill the ledger: %v", err)
	}
	return r.past
}
