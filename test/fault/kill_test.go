//go:build linux

package fault

import (
	"fmt"
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"seconder/test/world"
)

// blow is a command, and whom to kill in it.
type blow struct {
	command        string
	caller, runner bool
}

var blows = []blow{
	{"review", true, false}, {"review", false, true}, {"review", true, true}, {"push", true, false}, {"land", true, true}, {"waive", true, false},
	{"review", true, false}, {"review", false, true}, {"review", true, true}, {"push", false, true}, {"push", true, true}, {"land", true, false},
}

// course is how long a command takes when nothing hits it, and how many events it makes. Where
// the runner is to be killed, it is counted from the first write, since no runner lives before that.
type course struct {
	time   time.Duration
	events int
}

func TestKills(t *testing.T) {
	t.Parallel()
	// A clone lives long enough for its store to join its packs.
	clones, each, landed := count(1, 20), count(6, 50), newTally(t)
	for n := range clones {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			t.Parallel()
			s, random, courses := newSite(t, world.New(t)), rand.New(rand.NewPCG(*seed, uint64(n))), map[blow]course{}
			for kills := 0; kills < each; {
				b := blows[(n+kills)%len(blows)]
				c := s.newChange([]fate{approves, approves, rejects, rejects, crashes}[random.IntN(5)], false)
				result, where := s.strike(c, b, random, courses)
				if where != "" {
					kills++
					landed.add("%-6s  %s", b.command, where)
				} else if len(s.changes) > 10*each {
					t.Fatal("the commands keep ending before they can be killed")
				}
				if !b.caller && b.command == "review" {
					s.ends(c, result) // A caller that waits starts another runner.
				}
				s.recovers(c, b.command, result)
			}
			s.finish()
		})
	}
}

// strike runs a command, and kills at a random share of its usual time or just after a random one of its events.
// where is empty if nobody was there to kill. A command's first run only measures it.
func (s *site) strike(c *change, b blow, random *rand.Rand, courses map[blow]course) (result world.Result, where string) {
	kind := blow{command: b.command, runner: b.runner}
	usual, known := courses[kind]
	share, byEvent, lag, withChildren := random.Float64(), random.IntN(2) == 0, time.Duration(random.IntN(1000))*time.Microsecond, random.IntN(2) == 0
	w := s.watch()
	defer w.close()
	began, job := time.Now(), s.start(c, b.command)
	for deadline := began.Add(world.Patience); !job.Ended() && where == "" && time.Now().Before(deadline); w.read(2 * time.Millisecond) {
		if b.runner && w.ended == 0 {
			began, w.events = time.Now(), 0
			continue
		}
		due := time.Since(began) >= time.Duration(share*float64(usual.time))
		if byEvent {
			due = w.events > int(share*float64(usual.events))
		}
		if !known || !due {
			continue
		}
		victims, who := s.victims(b, job, withChildren)
		time.Sleep(lag)
		for _, id := range victims {
			if syscall.Kill(id, syscall.SIGKILL) == nil {
				w.read(0)
				where = fmt.Sprintf("%-6s  %s", who, w.place())
			}
		}
	}
	result = job.Wait()
	if b.caller && b.command != "push" && result.Code != 128+int(syscall.SIGKILL) {
		where = "" // It had ended by itself.
	}
	if where == "" {
		w.read(0)
		courses[kind] = course{time.Since(began), w.events}
	}
	if b.command == "land" {
		// Its git push goes on alone, and would hold git's own locks against the next.
		s.quiet()
	}
	return result, where
}

// victims returns process ids, and the negative ids of groups. Git's own push is spared, since the
// lock files that it would leave are not seconder's to remove.
func (s *site) victims(b blow, job *world.Job, withChildren bool) (ids []int, who string) {
	if b.runner {
		for _, id := range s.processes("runner") {
			if group, err := syscall.Getpgid(id); err == nil && withChildren {
				id = -group
			}
			ids, who = append(ids, id), "runner"
		}
	}
	callers := []int{job.PID()}
	switch {
	case !b.caller:
		return ids, who
	case b.command == "push":
		callers = s.processes("hook")
	case withChildren && b.command != "land":
		callers[0] = -callers[0]
	}
	if len(callers) > 0 {
		who = map[string]string{"": "caller", "runner": "both"}[who]
	}
	return append(callers, ids...), who
}
