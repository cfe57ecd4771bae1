package test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"

	"seconder/test/world"
)

// planOf returns a set of lanes, whose objective and scope come from their number.
func planOf(lanes int, work func(n int) (objective, scope string)) mcpArgs {
	packets := make([]mcpArgs, lanes)
	for n := range packets {
		objective, scope := work(n)
		packets[n] = mcpArgs{"lane": fmt.Sprint("l", n), "reporting": mcpArgs{"evidence": []string{"head sha"}, "onBlocked": "stop"},
			"work": mcpArgs{"objective": objective, "writeScope": []string{scope}, "base": "main", "branch": fmt.Sprint("w/", n)}}
	}
	return mcpArgs{"lanes": packets}
}

func savePlan(t testing.TB, plan mcpArgs) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "plan.json")
	text, _ := json.Marshal(plan)
	if err := os.WriteFile(name, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func TestMCPCouncil(t *testing.T) {
	w, author := mcpWorld(t, "")
	c := connectMCP(t, w, author, "any")
	says := func(r mcpResult, texts ...string) {
		t.Helper()
		for _, text := range texts {
			c.want(strings.Contains(r.text, text), text, r)
		}
	}
	twins := planOf(2, func(n int) (string, string) { return "Fix the cache", fmt.Sprint("src/", n) })
	file := savePlan(t, twins)
	for _, args := range []mcpArgs{{"checkout": nil, "plan": twins}, {"checkout": nil, "file": file}, {"checkout": filepath.Dir(file), "file": "plan.json"}} {
		says(c.call("lane_council", args), `"reject":["l1"]`, "never an approval")
	}
	says(c.call("lane_council", mcpArgs{"plan": twins["lanes"].([]mcpArgs)[0], "validate_only": true}), `"mode":"dispatch"`, "not judged")
	says(c.call("lane_council", mcpArgs{"plan": twins, "mode": "bound"}), `"ok":false`, "lanes[1]: address is missing")
	c.refused("lane_council", nil, "give either plan")
	c.refused("lane_council", mcpArgs{"checkout": nil, "file": "plan.json"}, "not an absolute path")
	c.refused("lane_council", mcpArgs{"file": filepath.Dir(file)}, "not a regular file")

	// The one reject comes last, and must outlast the cut.
	large := planOf(2000, func(n int) (string, string) {
		return fmt.Sprintf("Deploy service %d to production", min(n, 1998)), fmt.Sprint("src/", n)
	})
	says(c.call("lane_council", mcpArgs{"plan": large}), `"shortened":true`, `"hold":1999`, "REVIEWER-DUPLICATE", "CSO-OUTBOUND-deploy")
	colliding := planOf(2000, func(int) (string, string) { return "", strings.Repeat("src/", 100) })
	says(c.call("lane_council", mcpArgs{"file": savePlan(t, colliding)}), `"shortened":true`, "overlaps")
}

// BenchmarkCouncil runs the whole command, and reports the most memory that a run held.
func BenchmarkCouncil(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	vocabulary := make([]string, 3000)
	for i := range vocabulary {
		for range 3 + random.IntN(6) {
			vocabulary[i] += string("eeeettaaooiinnsshrrdlcumwfgypbvk"[random.IntN(32)])
		}
	}
	words := func(n int) (text string) {
		for range n {
			text += " " + vocabulary[random.IntN(len(vocabulary))]
		}
		return text
	}
	const template = "Add unit tests for the error paths of the handler called"
	for _, shape := range []struct {
		name      string
		objective func(n int) string
		scope     string
		exit      string
	}{
		{"varied", func(int) string { return "Fix" + words(10) }, "src/%d", "0"},
		{"long", func(int) string { return "Fix" + words(95) }, "src/%d", "0"},
		{"identical", func(int) string { return template }, "src/%d", "1"},
		{"alike", func(int) string { return template + words(2) }, "src/%d", "12"},
		{"numbered", func(n int) string { return fmt.Sprint(template, " h", n) }, "src/%d", "0"},
		{"nearly-alike", func(int) string { return template + words(6) }, "src/%d", "02"},
		{"outbound", func(n int) string { return fmt.Sprintf("Push the branch, open a PR and deploy service %d", n) }, "src/%d", "2"},
		{"globs", func(int) string { return "Fix" + words(10) }, "src/p%d_*.go", "0"},
		{"colliding", func(int) string { return template }, "src/%d/..", "1"},
	} {
		for _, lanes := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(shape.name, "/", lanes), func(b *testing.B) {
				plan := savePlan(b, planOf(lanes, func(n int) (string, string) { return shape.objective(n), fmt.Sprintf(shape.scope, n) }))
				w, peak := world.New(b), 0.0
				// On Linux a child's peak starts at its parent's, so this resets ours.
				debug.FreeOSMemory()
				_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
				for b.Loop() {
					cmd := w.Process().In(w.Root).Command("seconder", "council", "--json", plan)
					out, _ := cmd.Output()
					if !strings.Contains(shape.exit, fmt.Sprint(cmd.ProcessState.ExitCode())) || !strings.Contains(string(out[:min(len(out), 50_000)]), fmt.Sprint(`"lanes": `, lanes)) {
						b.Fatalf("%v: %.500s", cmd.ProcessState, out)
					}
					peak = max(peak, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss))
				}
				if runtime.GOOS == "linux" {
					peak *= 1024
				}
				b.ReportMetric(peak/1e6, "peak-MB")
			})
		}
	}
}
