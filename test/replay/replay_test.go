// Package replay pushes a repository's history through the gate, one commit at a time, among decoys: later commits of that
// history that were made early, objected to and left open. No decoy's edits may get in, and other work must not be held for them.
package replay

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"seconder/test/world"
)

var (
	repo     = flag.String("replay.repo", "", "the absolute path of a git repository to replay, in place of a small sample")
	from     = flag.String("replay.from", "HEAD~500", "the commit to start from, on the first-parent line of the repository's HEAD")
	commits  = flag.Int("replay.commits", 300, "how many commits to replay")
	attempts = flag.Int("replay.attempts", 4, "how often to try to get each decoy's edits in")
	seed     = flag.Uint64("replay.seed", 1, "fixes the decoys, the authors and the steps")
)

const (
	decoyEvery               = 5
	firstTarget, laterTarget = "main", "trunk"
)

func TestMain(m *testing.M) { world.Main(m) }

func TestReplay(t *testing.T) {
	r := start(t)
	defer r.report()
	for index, c := range r.history[:r.length] {
		if index == r.renameAt() {
			r.renameTarget()
		}
		if index%decoyEvery == 0 {
			r.plant(index)
		}
		for _, d := range r.due[index] {
			r.attempt(d)
		}
		r.land(c)
	}
	landed := r.git.In(r.w.Remote).Git("rev-parse", r.target+"^{tree}")
	if wanted := r.git.Git("rev-parse", r.history[r.length-1].id+"^{tree}"); landed != wanted {
		t.Errorf("the remote ends with the tree %s, and the history with %s", landed, wanted)
	}
}

// replay is one run. All of its authors take turns in one checkout.
type replay struct {
	t        *testing.T
	w        *world.World
	git      *world.Actor
	authors  []*world.Actor
	reviewer *world.Reviewer
	random   *rand.Rand

	// The first length commits of history are replayed.
	history []commit
	length  int
	patches map[commit]string

	target, tip string
	census      census
	decoys      []*decoy
	// due holds the decoys to try before the commit of each index, and branches counts the branches made for that.
	due      map[int][]*decoy
	branches int
	counts   counts
}

// start publishes the tree that the range begins with, and gates a clone of it.
func start(t *testing.T) *replay {
	w := world.New(t)
	r := &replay{
		t: t, w: w, git: w.Process(), reviewer: w.AddReviewer("rev", "acme"), random: rand.New(rand.NewPCG(*seed, 0)),
		length: *commits, target: firstTarget, patches: map[commit]string{}, census: census{}, due: map[int][]*decoy{},
		counts: counts{attempts: map[string]int{}, escapes: map[string]int{}},
	}
	source, first := *repo, *from
	if source == "" {
		source = sampleHistory(w)
		first = r.git.In(source).Git("rev-list", "--max-parents=0", "HEAD")
		r.length = sampleRange
	}
	r.git.In(w.Root).Sh("git init -q --bare remote.git && git clone -q remote.git shop && git -C shop config gc.auto 0").Exits(0)
	r.history = fetchHistory(r.git, source, first)
	if r.length < 1 || r.length > len(r.history) {
		t.Fatalf("%d commits follow %s, so %d cannot be replayed; change -replay.from or -replay.commits", len(r.history), first, r.length)
	}
	emptyTree := r.git.Git("write-tree")
	r.tip = r.git.Git("commit-tree", "-m", "start", r.history[0].parent+"^{tree}")
	r.census.add(r.diff(emptyTree, r.tip))
	r.git.Git("reset", "-q", "--hard", r.tip)
	r.push(r.git).Exits(0)
	r.git.Run("seconder", "init").Exits(0)
	r.authors = []*world.Actor{
		w.Agent("claude", "first"), w.Agent("claude", "second"),
		w.Agent("codex", "third"), w.Agent("codex", "fourth"), w.Agent("gemini", "fifth"),
	}
	return r
}

// renameAt is the index of the commit before which the target is renamed.
func (r *replay) renameAt() int { return r.length * 9 / 10 }

func (r *replay) renameTarget() {
	r.git.In(r.w.Remote).Git("branch", "-m", r.target, laterTarget)
	r.target = laterTarget
	r.git.Git("fetch", "-q", "--prune")
	r.w.Person().Run("seconder", "init", "--target", r.target).Exits(0)
}

func (r *replay) push(by *world.Actor, flags ...string) world.Result {
	return by.Run("git", slices.Concat([]string{"push"}, flags, []string{"origin", "HEAD:refs/heads/" + r.target})...)
}
