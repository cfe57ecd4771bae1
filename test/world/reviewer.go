package world

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"seconder/internal/core/record"
	"seconder/test/world/scripted"
)

// Answer is what a scripted reviewer does when called. The zero value approves at low risk.
type Answer = scripted.Answer

// Reviewer controls a command reviewer that answers from a script.
type Reviewer struct {
	Name, Vendor string
	// Dir holds the script and the calls. Command is what the user configuration names.
	Dir     string
	Command []string

	w *World
}

// Rejection returns an answer that asks for changes, with one blocking finding.
func Rejection(file, quote string) Answer {
	return Answer{Verdict: "changes", Findings: []record.Finding{Finding(file, quote)}}
}

// Finding returns a blocking finding with every field filled in.
func Finding(file, quote string) record.Finding {
	return record.Finding{File: file, Line: 1, Quote: quote, Problem: "this is wrong", Require: "mend it", Severity: record.Blocking}
}

// AddReviewer adds a reviewer that approves until it is told otherwise; an empty vendor is unknown.
// It writes Config anew, with the reviewers in the order they were added.
func (w *World) AddReviewer(name, vendor string) *Reviewer {
	w.t.Helper()
	r := &Reviewer{Name: name, Vendor: vendor, Dir: w.Path("reviewers/" + name), w: w}
	r.Command = []string{filepath.Join(w.tools, "reviewer"), r.Dir}
	w.check(os.MkdirAll(filepath.Dir(r.Dir), 0o755))
	w.check(os.Mkdir(r.Dir, 0o755))
	r.Will()
	// A reviewer that still waits, under a runner that outlives the test, ends when its script goes.
	w.t.Cleanup(func() { _ = os.Remove(filepath.Join(r.Dir, scripted.ScriptFile)) })
	w.reviewers = append(w.reviewers, r)

	var names []string
	var entries string
	for _, r := range w.reviewers {
		names = append(names, r.Name)
		entries += fmt.Sprintf("  %s:\n    command: [%q, %q]\n", r.Name, r.Command[0], r.Command[1])
		if r.Vendor != "" {
			entries += "    vendor: " + r.Vendor + "\n"
		}
	}
	w.check(os.WriteFile(w.Config, []byte("by: ["+strings.Join(names, ", ")+"]\nreviewers:\n"+entries), 0o644))
	return r
}

// Will sets the answers to the next calls, in order. The last one repeats.
func (r *Reviewer) Will(answers ...Answer) {
	r.w.t.Helper()
	script, err := json.Marshal(scripted.Script{After: len(r.Calls()), Answers: answers})
	r.w.check(err)
	r.w.check(renameio.WriteFile(filepath.Join(r.Dir, scripted.ScriptFile), script, 0o644, renameio.WithTempDir(r.Dir)))
}

// Calls returns the calls that have begun, oldest first.
func (r *Reviewer) Calls() []scripted.Call {
	r.w.t.Helper()
	calls, err := scripted.Calls(r.Dir)
	r.w.check(err)
	return calls
}

// WasCalled checks how many calls have begun.
func (r *Reviewer) WasCalled(times int) {
	r.w.t.Helper()
	if got := len(r.Calls()); got != times {
		r.w.t.Fatalf("%s was called %d times, not %d", r.Name, got, times)
	}
}
