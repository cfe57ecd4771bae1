//go:build linux

// Package fault kills seconder, starves it of space, and runs many at once. go test runs a sample, and this the full counts:
//
//	go test ./test/fault -v -timeout 2h -args -full
package fault

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
	"seconder/test/world"
)

var (
	full = flag.Bool("full", false, "run the full counts, and not a sample")
	seed = flag.Uint64("seed", 1, "picks the changes, the commands and the points at which they are hit")
)

func TestMain(m *testing.M) { world.Main(m) }

func count(sample, whole int) int {
	if *full {
		return whole
	}
	return sample
}

// site is a gated clone, with all that it has acknowledged so far.
type site struct {
	*world.World
	t       *testing.T
	state   string
	changes []*change
	// stored is the ledger as it was last verified, and told the ids that commands have printed.
	stored []record.Row
	told   []string
}

func newSite(t *testing.T, w *world.World) *site {
	w.Start(world.Options{Policy: "checks: [{name: ok, run: 'true'}]\n"})
	return &site{World: w, t: t, state: filepath.Join(w.Repo, ".git", "seconder")}
}

// fate is what a change's reviewer does, however often it is asked.
type fate int

const (
	approves fate = iota
	rejects
	crashes
	fates
)

// change is one commit on a branch of its own, with a reviewer of its own.
type change struct {
	name, file string
	fate       fate
	author     *world.Actor
	reviewer   *world.Reviewer
	// waived is set once a person has tried to waive it.
	waived bool
}

func (c *change) answer() world.Answer {
	return map[fate]world.Answer{rejects: world.Rejection(c.file, c.name+" = 0"), crashes: {Fault: "exit"}}[c.fate]
}

// newChange commits in the clone, or with inWorktree in a new worktree of it.
func (s *site) newChange(f fate, inWorktree bool) *change {
	name := fmt.Sprint("change", len(s.changes))
	c := &change{name: name, file: name + ".go", fate: f, reviewer: s.AddReviewer(name, "acme")}
	c.reviewer.Will(c.answer())
	s.Write(s.Path(name), world.Files{"seconder/config.yml": fmt.Sprintf("reviewers: {%s: {command: [%q, %q]}}\n", name, c.reviewer.Command[0], c.reviewer.Command[1])})
	c.author = s.Process().With("XDG_CONFIG_HOME=" + s.Path(name))
	if inWorktree {
		c.author.Git("worktree", "add", "-q", "--no-track", "-b", name, s.Path(name+"/tree"), "origin/main")
		c.author = c.author.In(s.Path(name + "/tree"))
	} else {
		c.author.Git("switch", "-q", "--no-track", "-c", name, "origin/main")
	}
	var text strings.Builder
	for line := range 200 {
		fmt.Fprintf(&text, "%s = %d\n", name, line)
	}
	c.author.Commit(world.Files{c.file: text.String()})
	s.changes = append(s.changes, c)
	return c
}

// start begins review, push, land or waive.
func (s *site) start(c *change, command string, through ...string) *world.Job {
	actor, args := c.author, []string{"seconder", command, "--json"}
	switch command {
	case "push":
		args = []string{"git", "push", "origin", "HEAD:refs/heads/main"}
	case "waive":
		actor, args, c.waived = s.Person(), []string{"seconder", "waive", "--reason", "urgent"}, true
	}
	args = slices.Concat(through, args)
	return actor.Start(args[0], args[1:]...)
}

func (c *change) mayBeAdmitted() bool {
	return c.waived || (c.fate == approves && len(c.reviewer.Calls()) > 0)
}

func (s *site) hasLanded(c *change) bool {
	return s.Process().In(s.Remote).Run("git", "cat-file", "-e", "main:"+c.file).Code == 0
}

// hear checks a command's answer, if it gave one, and notes the records that it named.
func (s *site) hear(c *change, r world.Result) {
	s.t.Helper()
	if r.Code == 0 && !c.mayBeAdmitted() {
		s.t.Fatalf("%s was admitted with no approval: %v", c.name, r)
	}
	if strings.Contains(r.Output(), "damaged") || strings.Contains(r.Output(), "goroutine ") {
		s.t.Fatalf("%s: %v", c.name, r)
	}
	if (r.Code == 0 || r.Code == 3) && strings.HasSuffix(r.Command, "--json") {
		d := r.Decision()
		if d.Candidate != "" {
			s.told = append(s.told, d.Candidate)
		}
		for _, review := range d.Reviews {
			s.told = append(s.told, review.ID)
		}
	}
}

// recovers checks all that must hold after a fault in a command that ended as hit did. Nothing is mended first.
func (s *site) recovers(c *change, command string, hit world.Result) {
	s.t.Helper()
	s.hear(c, hit)
	status := c.author.Status().Exits(0, 3)
	s.hear(c, status)
	if hit.Code == 0 && status.Code != 0 {
		s.t.Fatalf("an admission was lost: %v\n%v", hit, status)
	}
	asked, judged := len(c.reviewer.Calls()), false
	for _, r := range status.Decision().Reviews {
		judged = judged || record.Outcome(r.Outcome).IsVerdict()
	}
	if command == "waive" && status.Code != 0 {
		s.start(c, command).Wait().Exits(0)
	} else if command != "waive" && command != "review" {
		again := s.start(c, command).Wait()
		if s.hear(c, again); (again.Code == 0) != (c.fate == approves) || s.hasLanded(c) != (c.fate == approves) {
			s.t.Fatalf("%s has landed: %v; after %v\n%v", c.name, s.hasLanded(c), hit, again)
		}
	}
	if command == "waive" || command == "review" {
		s.ends(c, c.author.Review())
	}
	if judged && len(c.reviewer.Calls()) != asked {
		s.t.Fatalf("the reviewer of %s was asked again after its verdict", c.name)
	}
	s.verify()
}

// ends checks for the decision that the change would have had with no fault.
func (s *site) ends(c *change, r world.Result) {
	s.t.Helper()
	switch s.hear(c, r); {
	case c.waived:
		r.Admitted("waived")
	case c.fate == approves:
		r.Admitted("approved")
	case c.fate == rejects:
		r.Held("changes-requested")
	default:
		r.Held("review-failed")
	}
}

// verify reads the whole ledger, as doctor does, and finds in it all that was ever there or was printed.
func (s *site) verify() {
	s.t.Helper()
	ctx := context.Background()
	book, err := ledger.Open(ctx, filepath.Join(s.state, "ledger.db"), ledger.Read)
	s.must(err)
	defer book.Close()
	s.must(book.Check(ctx))
	var rows []record.Row
	ids := map[string]bool{}
	s.must(book.Rows(ctx, func(row record.Row) error {
		r, err := row.Decode()
		if err == nil {
			rows, ids[r.Header().ID] = append(rows, row), true
		}
		return err
	}))
	for i, was := range s.stored {
		if i >= len(rows) || string(rows[i].Body) != string(was.Body) {
			s.t.Fatalf("the ledger has lost or changed %s", was.Body)
		}
	}
	for _, id := range s.told {
		if !ids[id] {
			s.t.Fatalf("a command printed %s, which the ledger lacks", id)
		}
	}
	s.stored = rows
}

// finish checks that the target has nothing unreviewed.
func (s *site) finish() {
	s.t.Helper()
	s.quiet()
	s.verify()
	landed := strings.Fields(s.Process().In(s.Remote).Git("ls-tree", "--name-only", "main"))
	for _, c := range s.changes {
		if slices.Contains(landed, c.file) && !c.mayBeAdmitted() {
			s.t.Fatalf("%s landed with no approval", c.name)
		}
	}
	s.Process().Run("seconder", "audit").Exits(0)
	s.storeIsWhole()
}

// storeIsWhole checks that the store alone has each candidate's commit and file.
func (s *site) storeIsWhole() {
	s.t.Helper()
	store := s.Process().In(filepath.Join(s.state, "store.git"))
	for _, row := range s.stored {
		r, err := row.Decode()
		s.must(err)
		if c, ok := r.(*record.Candidate); ok {
			store.Stdin += c.Head + "\n" + c.Files[0].New.ID + "\n"
		}
	}
	if found := store.Git("cat-file", "--batch-check"); strings.Contains(found, "missing") {
		s.t.Fatalf("the store lacks objects that the ledger names:\n%s", found)
	}
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// tally counts what came of the faults, and logs that when the test ends.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func newTally(t *testing.T) *tally {
	y := &tally{counts: map[string]int{}}
	t.Cleanup(func() {
		table, total := "", 0
		for _, what := range slices.Sorted(maps.Keys(y.counts)) {
			table, total = table+fmt.Sprintf("\n%5d  %s", y.counts[what], what), total+y.counts[what]
		}
		t.Logf("seed %d%s\n%5d  in all", *seed, table, total)
	})
	return y
}

func (y *tally) add(format string, args ...any) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.counts[fmt.Sprintf(format, args...)]++
}
