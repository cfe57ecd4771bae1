// Package model plays random histories against the built binary, and has a simple model of its own
// judge each decision.
package model

import (
	"flag"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"seconder/test/world"
)

var (
	firstSeed = flag.Uint64("model.seed", 0, "the first history's seed; each further one takes the next")
	histories = flag.Int("model.histories", len(openings), "how many histories to play")
	duration  = flag.Duration("model.for", 0, "begin new histories for this long, in place of -model.histories")
	length    = flag.Int("model.steps", 12, "how many random steps follow a history's opening")

	useOpenings = flag.Bool("model.openings", true, "begin each history with an opening; if false, all its steps are random")
	givenSteps  = flag.String("model.play", "", "begin with these steps, as in 'commit, review/high, split', in place of the opening's")
	playerCount = flag.Int("model.players", 2*runtime.GOMAXPROCS(0), "how many histories to play at once")
	keepGoing   = flag.Bool("model.all", false, "go on after a history has failed, to count the kinds of fault")
)

func TestMain(m *testing.M) { world.Main(m) }

func TestRandomHistories(t *testing.T) {
	c := &counts{totals: map[string]int{}, kinds: map[string]map[string]int{}}
	var begun atomic.Int64
	var players sync.WaitGroup
	start := time.Now()
	for range *playerCount {
		players.Go(func() {
			for (*keepGoing || !t.Failed()) && (*duration == 0 || time.Since(start) < *duration) {
				n := begun.Add(1) - 1
				if *duration == 0 && n >= int64(*histories) {
					return
				}
				seed := *firstSeed + uint64(n)
				t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { play(t, seed, c) })
			}
		})
	}
	players.Wait()
	fmt.Printf("%v from seed %d\n%v", time.Since(start).Round(time.Second), *firstSeed, c)
	if t.Failed() || !*useOpenings || *givenSteps != "" || c.totals["histories"] < len(openings) {
		return
	}
	for heading, kinds := range map[string]string{
		"admitted": "approved waived paused empty",
		"acts":     "verdict dispose clear waive hold release pause resume",
		"pushes":   "landed rewrites-target",
		"held": "no-review review-failed changes-requested finding-stands policy-invalid risk-high bandage unsure risk-unknown " +
			"person-path unseen-files disputed round-limit reviewer-silent person-hold",
		"followed": "clear release dispose",
	} {
		for kind := range strings.FieldsSeq(kinds) {
			if c.kinds[heading][kind] == 0 {
				t.Errorf("no history reached %s: %s; mend the openings", heading, kind)
			}
		}
	}
}

// counts is what happened in all histories: a total for each heading, and how many were of each kind.
type counts struct {
	lock   sync.Mutex
	totals map[string]int
	kinds  map[string]map[string]int
}

func (c *counts) add(heading string, kinds ...string) {
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.totals[heading]++; c.kinds[heading] == nil {
		c.kinds[heading] = map[string]int{}
	}
	for _, kind := range kinds {
		c.kinds[heading][kind]++
	}
}

func (c *counts) String() string {
	var text strings.Builder
	for _, heading := range []string{"histories", "steps", "answers", "acts", "refused acts", "followed", "pushes",
		"decisions", "must admit", "must hold", "either", "admitted", "held", "faults"} {
		fmt.Fprintf(&text, "%s: %d\n", heading, c.totals[heading])
		var kinds []string
		for _, kind := range slices.Sorted(maps.Keys(c.kinds[heading])) {
			kinds = append(kinds, fmt.Sprint(kind, " ", c.kinds[heading][kind]))
		}
		if len(kinds) > 0 {
			fmt.Fprintf(&text, "    %s\n", strings.Join(kinds, ", "))
		}
	}
	return text.String()
}
