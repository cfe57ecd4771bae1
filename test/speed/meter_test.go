package speed

import (
	"encoding/json"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// cost is the median time of something, and of the git rev-parse HEAD that ran before it each time.
type cost struct{ time, unit time.Duration }

func (c cost) units() float64 { return float64(c.time) / float64(c.unit) }

func (s *scene) run(cmd *exec.Cmd) (time.Duration, []byte) {
	began := time.Now()
	out, err := cmd.Output()
	took := time.Since(began)
	if err != nil {
		s.b.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return took, out
}

func (s *scene) time(program string, args ...string) time.Duration {
	took, _ := s.run(s.author.Command(program, args...))
	return took
}

func (s *scene) measure(runs int, once func() time.Duration) cost {
	var times, units []time.Duration
	for range runs {
		// The first is not counted, since it follows other work.
		for n := range 4 {
			if unit := s.time("git", "rev-parse", "HEAD"); n > 0 {
				units = append(units, unit)
			}
		}
		times = append(times, once())
	}
	slices.Sort(times)
	slices.Sort(units)
	return cost{times[len(times)/2], units[len(units)/2]}
}

// status exits with 0 only when the change is admitted, and any other code ends the benchmark.
func (s *scene) status() time.Duration { return s.time("seconder", "status") }

// review times a new change from start to decision, less the time that its reviewer ran.
func (s *scene) review() time.Duration {
	s.commit()
	took, out := s.run(s.author.Command("seconder", "review", "--json"))
	var decision struct {
		Reviews []struct {
			ElapsedMS int64 `json:"elapsed_ms"`
		}
	}
	if err := json.Unmarshal(out, &decision); err != nil || len(decision.Reviews) != 1 {
		s.b.Fatalf("want one review, got %s, %v", out, err)
	}
	return took - time.Duration(decision.Reviews[0].ElapsedMS)*time.Millisecond
}

// hooks is what a commit takes, less what one like it takes with no hooks.
func (s *scene) hooks() time.Duration {
	s.stage()
	without := s.time("git", "-c", "core.hooksPath=/dev/null", "commit", "-qm", "Charge a fee")
	s.stage()
	return s.time("git", "commit", "-qm", "Charge a fee") - without
}

func (s *scene) beforeTool() time.Duration {
	hook := s.author.Command("seconder", "hook", "before-tool", "--agent", "claude")
	hook.Stdin = strings.NewReader(`{"session_id": "s", "tool_name": "Bash", "tool_input": {"command": "go test ./... 2>&1 | tee test.log; git status"}}`)
	took, _ := s.run(hook)
	return took
}

// megabytes returns the peak memory of the largest process in a run of a command.
func (s *scene) megabytes(command ...string) float64 {
	peak := s.w.Path("peak")
	s.run(exec.Command("go", "build", "-buildvcs=false", "-o", peak, "./peak"))
	_, out := s.run(s.author.Command(peak, command...))
	size, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	if err != nil {
		s.b.Fatal(err)
	}
	if runtime.GOOS == "linux" {
		size *= 1024
	}
	return size / 1e6
}
