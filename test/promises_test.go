package test

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"seconder/internal/record"
	"seconder/test/world"
)

// Each promise is tried with random histories that lean on its own steps. After every step, the
// model in model_test.go judges what the binary says. -rapid.seed and -rapid.checks choose other histories.
func TestPromises(t *testing.T) {
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "6", "rapid.nofailfile": "true"} {
		if given[name] {
			continue
		}
		if err := flag.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	for _, promise := range []struct {
		name            string
		steps, outcomes []string
	}{
		{"admitted means reviewed", []string{"review", "push"}, []string{"crash", "prose", "echo", "unread", "write", "no risk", "unsure"}},
		{"an approval covers one change", []string{"approve", "approve", "approve", "rebase", "revert", "redo", "push", "review whole"}, []string{"approve", "approve"}},
		{"nobody seconds their own change", []string{"loosen", "overrule", "approve", "push"}, []string{"high", "bandage"}},
		{"a no sticks", []string{"rename", "reword", "redo", "review", "approve", "review whole"}, []string{"changes", "changes", "settle"}},
	} {
		t.Run(promise.name, func(t *testing.T) {
			t.Parallel()
			steps := slices.Concat(promise.steps, []string{"commit", "commit", "amend", "edit", "squash", "rebase", "rename", "review", "push"})
			outcomes := slices.Concat(promise.outcomes, []string{"approve", "approve", "approve", "changes", "crash"})
			rapid.Check(t, func(t *rapid.T) {
				h := newHistory(t, outcomes)
				h.do("commit")
				for _, step := range rapid.SliceOfN(evenly(steps), 20, 30).Draw(t, "steps") {
					h.do(step)
				}
			})
		})
	}
}

// evenly draws without rapid's liking for the first few.
func evenly(names []string) *rapid.Generator[string] {
	return rapid.Map(rapid.Permutation(names), func(shuffled []string) string { return shuffled[len(shuffled)/2] })
}

// history is a real checkout with its model.
type history struct {
	model
	t        *rapid.T
	w        *world.World
	author   *world.Actor
	outcomes []string
	// past holds each state that was committed, and news counts the upstream's commits.
	past []state
	news int
	last world.Decision
}

func newHistory(t *rapid.T, outcomes []string) *history {
	h := &history{t: t, w: world.New(t), outcomes: outcomes, model: model{commits: []state{{}}}}
	h.author = h.w.Start(world.Options{Files: state{}.files(0)})
	return h
}

// do takes one step, and checks the decision that follows.
func (h *history) do(step string) {
	sameChange := false
	switch step {
	case "commit":
		h.commit(h.edited())
	case "amend":
		h.commit(h.edited(), "--amend")
	case "revert":
		h.commit(h.draw(append(slices.Clone(h.past), state{})))
	case "redo":
		h.reset("--hard")
		h.commit(h.draw(append(slices.Clone(h.past), h.edited())))
	case "loosen":
		next := h.head()
		next[policySlot] = 1 - next[policySlot]
		h.commit(next)
	case "squash":
		head := h.head()
		h.reset("--soft")
		h.commit(head)
	case "edit":
		h.w.Write(h.w.Repo, h.edited().files(h.news))
		sameChange = true
	case "reword":
		h.commit(h.head(), "--amend")
		sameChange = true
	case "rename":
		h.author.Git("branch", "-m", h.author.Git("branch", "--show-current")+"x")
		sameChange = true
	case "rebase":
		h.news++
		h.w.Upstream(h.commits[0].files(h.news))
		h.author.Git("reset", "-q", "--hard")
		h.author.Rebase()
		sameChange = true
	case "overrule":
		args := rapid.SampledFrom([][]string{{"clear"}, {"waive", "--reason", "mine"}, {"pause", "1h", "--reason", "mine"}, {"uninstall"}}).Draw(h.t, "command")
		h.author.Run("seconder", args...).Exits(1).Says("only a person")
		sameChange = true
	case "approve":
		h.ask([]string{"approve"}, func() world.Result { return h.author.Review().Exits(0, 3) })
	case "review":
		h.ask(h.outcomes, func() world.Result { return h.author.Review().Exits(0, 3) })
	case "review whole":
		h.ask(h.outcomes, func() world.Result { return h.author.Review("--whole").Exits(0, 3) })
	case "push":
		h.push()
	}
	result := h.author.Status().Exits(0, 3)
	d := result.Decision()
	switch objection := h.objection(); {
	case d.Admitted && objection != "":
		h.t.Fatalf("admitted, although %s; %v", objection, result)
	case sameChange && h.last.Admitted && !d.Admitted:
		h.t.Fatalf("%s ended an approval; %v", step, result)
	case h.isRejected():
		result.Held("changes-requested")
	case !d.Admitted:
		result.Held()
	}
	h.t.Logf("%s gives %v: %s %v", step, h.commits, d.State, d.Rules())
	h.last = d
}

func (h *history) draw(states []state) state { return rapid.SampledFrom(states).Draw(h.t, "state") }

// edited returns the head with another value in one slot.
func (h *history) edited() state {
	next, slot := h.head(), rapid.IntRange(0, policySlot-1).Draw(h.t, "slot")
	next[slot] = (next[slot] + rapid.IntRange(1, values-1).Draw(h.t, "by")) % values
	return next
}

// commit amends only the author's own commits, which keeps every push a fast-forward.
func (h *history) commit(next state, amend ...string) {
	if len(h.commits) == 1 {
		amend = nil
	}
	h.past = append(h.past, next)
	h.author.Commit(next.files(h.news), append(amend, "--allow-empty", "-m", "step "+string(rune('A'+len(h.past))))...)
	h.commits = append(h.commits[:len(h.commits)-len(amend)], next)
}

func (h *history) reset(how string) {
	h.author.Git("reset", "-q", how, "origin/main")
	h.commits = h.commits[:1]
}

// ask runs a command that may call the reviewer, and tells the model what that was shown and said.
func (h *history) ask(outcomes []string, command func() world.Result) world.Result {
	outcome, slot := evenly(outcomes).Draw(h.t, "outcome"), h.lastEdited()
	answer, ok := map[string]world.Answer{
		"approve": {}, "settle": {Settle: true}, "high": {Risk: "high"}, "no risk": {Risk: "none"},
		"bandage": {Verdict: "bandage"}, "unsure": {Verdict: "unsure"},
		"changes": {Verdict: "changes", Findings: []record.Finding{world.Finding(fileOf(slot), line(slot, h.head()[slot]))}},
		"crash":   {Fault: "exit"}, "echo": {Fault: "echo"}, "unread": {Fault: "unread"}, "write": {Fault: "write"}, "prose": {Raw: new("APPROVED")},
	}[outcome]
	if !ok {
		h.t.Fatalf("there is no outcome %q", outcome)
	}
	reviewer := h.w.Reviewer("rev")
	reviewer.Will(answer)
	before, rejected := len(reviewer.Calls()), h.isRejected()
	result := command()
	for _, call := range reviewer.Calls()[before:] {
		if rejected {
			h.t.Fatalf("a rejected change was put to the reviewer again; %v", result)
		}
		h.hear(outcome, h.shown(call.Prompt()), slot)
	}
	return result
}

func (h *history) push() {
	before := h.w.Tip()
	result := h.ask(h.outcomes, func() world.Result { return h.author.Push() })
	switch objection := h.objection(); {
	case result.Code != 0 && (h.last.Admitted || h.w.Tip() != before):
		h.t.Fatalf("the push disagrees with status, or with the remote; %v", result)
	case result.Code == 0 && objection != "":
		h.t.Fatalf("pushed, although %s; %v", objection, result)
	case result.Code == 0:
		h.land()
	}
}
