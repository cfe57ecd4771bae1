package world

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/core/record"
)

// Result is how a command ended. Its checks fail the test, and return it for a further check.
type Result struct {
	Command        string
	Code           int
	Stdout, Stderr string
	// Terminal is what a person's terminal showed, with the answers they typed.
	Terminal string

	t T
}

// Decision is the promised part of what review and status print with --json.
type Decision struct {
	Admitted                bool
	State, Needs, Candidate string
	Change                  struct {
		Checkout, Target, Base, Head string
		PatchID                      string `json:"patch_id"`
		Files                        []string
	}
	Reasons []struct{ Rule, Message, Next string }
	Reviews []struct {
		ID, Reviewer, Vendor, Session, Outcome, Risk string
		SameVendor                                   bool `json:"same_vendor"`
		Counted                                      bool
	}
	Findings []struct {
		record.Finding
		State string
	}
}

// Rules returns the rules that hold the change.
func (d Decision) Rules() []string {
	var rules []string
	for _, reason := range d.Reasons {
		rules = append(rules, reason.Rule)
	}
	return rules
}

// Output returns all that the command printed, wherever it went.
func (r Result) Output() string {
	if r.Stdout == r.Terminal {
		return r.Stdout + r.Stderr
	}
	return r.Stdout + r.Stderr + r.Terminal
}

// String describes the run for a failure's message.
func (r Result) String() string {
	return fmt.Sprintf("`%s` exited %d:\n%.4000s", r.Command, r.Code, r.Output())
}

func (r Result) expect(ok bool, wanted string, args ...any) Result {
	r.t.Helper()
	if !ok {
		r.t.Fatalf("wanted %s; %v", fmt.Sprintf(wanted, args...), r)
	}
	return r
}

// Exits checks that the exit code is one of codes.
func (r Result) Exits(codes ...int) Result {
	r.t.Helper()
	return r.expect(slices.Contains(codes, r.Code), "exit %v", codes)
}

// Fails checks that the exit code is not 0.
func (r Result) Fails() Result {
	r.t.Helper()
	return r.expect(r.Code != 0, "a failure")
}

// Says checks that the output holds text.
func (r Result) Says(text string) Result {
	r.t.Helper()
	return r.expect(strings.Contains(r.Output(), text), "the text %q", text)
}

// JSON decodes stdout into the value that into points to.
func (r Result) JSON(into any) {
	r.t.Helper()
	err := json.Unmarshal([]byte(r.Stdout), into)
	r.expect(err == nil, "JSON (%v)", err)
}

// Decision decodes stdout as a decision.
func (r Result) Decision() Decision {
	r.t.Helper()
	var d Decision
	r.JSON(&d)
	r.expect(d.State != "", "a decision")
	return d
}

// Admitted checks for exit 0 and a decision that admits the change in that state.
func (r Result) Admitted(state string) Result {
	r.t.Helper()
	d := r.Exits(0).Decision()
	return r.expect(d.Admitted && d.State == state, "a change admitted as %s", state)
}

// Held checks for exit 3 and a hold by each of rules, in which every reason says why and what to do.
func (r Result) Held(rules ...string) Result {
	r.t.Helper()
	d := r.Exits(3).Decision()
	r.expect(!d.Admitted && d.State == "held" && d.Needs != "" && len(d.Reasons) > 0, "a hold that says who must act")
	for _, reason := range d.Reasons {
		r.expect(reason.Message != "" && reason.Next != "", "a message and a next step for %s", reason.Rule)
	}
	for _, rule := range rules {
		r.expect(slices.Contains(d.Rules(), rule), "a hold by %s, not only %v", rule, d.Rules())
	}
	return r
}
