// Package published builds random pushes, and checks that nothing reaches the remote unseen.
package published

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"seconder/test/world"
)

var (
	firstSeed = flag.Uint64("published.seed", 0, "the first history's seed; each further one takes the next")
	histories = flag.Uint64("published.histories", 4, "how many histories to play")
	pushes    = flag.Int("published.pushes", 5, "how many pushes each history tries")
)

func TestMain(m *testing.M) { world.Main(m) }

// Every line that a history writes has a word of its own, by which it is known in prompts and in the remote.
var ownWord = regexp.MustCompile(`mark[a-z]+z`)

// history is a checkout in which random work is done and pushed.
type history struct {
	t      *testing.T
	random *rand.Rand
	w      *world.World
	author *world.Actor
	// words counts those that have been drawn, and names the branches and tags.
	words, names int
	// excused holds the words of files that a hold has named, and of generated files.
	excused map[string]bool
	// cleared holds the paths that an unseen-files hold has named.
	cleared []string
	steps   []string
}

func TestEachPublishedLineWasShownOrItsFileWasHeld(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*histories; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			h := &history{t: t, random: rand.New(rand.NewPCG(seed, 0)), w: world.New(t), excused: map[string]bool{}}
			h.author = h.w.Start(world.Options{Policy: "review: {generated: [locks, \"*.gen\"], max_rounds: 100}\n"})
			defer func() {
				if t.Failed() {
					t.Logf("replay with -published.seed %d -published.histories 1; the steps were:\n%s", seed, strings.Join(h.steps, "\n"))
				}
			}()
			published := 0
			for range *pushes {
				h.work()
				h.push()
				published = h.check()
			}
			if published == 0 {
				t.Error("nothing was published, so nothing was checked")
			}
			t.Logf("%d lines were written, and %d published", h.words, published)
		})
	}
}

// push tries to publish the work, as a branch or as a tag. A person clears what is held as unseen.
func (h *history) push() {
	refspec := "HEAD:refs/heads/main"
	if h.random.IntN(4) == 0 {
		h.names++
		refspec = fmt.Sprint("HEAD:refs/tags/v", h.names)
	}
	h.steps = append(h.steps, "push "+refspec)
	h.author.Git("fetch", "-q")
	if h.author.Run("git", "merge", "-q", "--no-edit", "-X", "ours", "origin/main").Code != 0 {
		h.author.Sh("git add -A && git commit -qm resolved").Exits(0)
	}
	h.w.Reviewer("rev").Will(world.Answer{})
	if h.author.Run("git", "push", "origin", refspec).Code == 0 {
		return
	}
	d := h.author.Status().Exits(0, 3).Decision()
	if !slices.Equal(d.Rules(), []string{"unseen-files"}) {
		h.author.Git("reset", "-q", "--hard", "origin/main")
		return
	}
	h.cleared = append(h.cleared, d.Reasons[0].Message)
	h.w.Person().Run("seconder", "clear").Exits(0)
	h.author.Run("git", "push", "origin", refspec).Exits(0)
}

// check reads every file of every commit in the remote, and returns how many of the history's lines are there.
func (h *history) check() int {
	shown := map[string]bool{}
	for _, call := range h.w.Reviewer("rev").Calls() {
		for _, word := range ownWord.FindAllString(call.Prompt(), -1) {
			shown[word] = true
		}
	}
	remote := h.w.Process().In(h.w.Remote)
	found := map[string]bool{}
	for line := range strings.Lines(remote.Git("-c", "core.quotePath=false", "rev-list", "--objects", "--all", "--filter=object:type=blob", "--filter-provided-objects")) {
		id, path, _ := strings.Cut(strings.TrimSpace(line), " ")
		// A hold names five files, and counts the rest.
		wasHeld := slices.ContainsFunc(h.cleared, func(message string) bool {
			return strings.Contains(message, path) || strings.HasSuffix(message, " more")
		})
		for _, word := range ownWord.FindAllString(remote.Git("cat-file", "blob", id), -1) {
			found[word] = true
			h.excused[word] = h.excused[word] || wasHeld || strings.HasSuffix(path, ".gen")
		}
	}
	for word := range found {
		if !shown[word] && !h.excused[word] {
			h.t.Fatalf("%s is in the remote, and was in no prompt:\n%s", word, remote.Git("log", "--all", "--stat", "-m", "-S"+word))
		}
	}
	return len(found)
}
