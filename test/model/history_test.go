package model

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"seconder/test/world"
)

// history is a real checkout with its model.
type history struct {
	model
	t      *testing.T
	random *rand.Rand
	counts *counts
	w      *world.World
	seats  map[string]*world.Actor
	policy string
	// past holds each tree that was committed, and news counts the upstream's commits.
	past []tree
	news int
	// landedOn is where the target was before the last push.
	landedOn tree
	merged   bool
	last     world.Decision
	// steps are those taken so far, of which the first few are scripted.
	steps    []string
	scripted int
}

// play runs the history that a seed stands for: one of the openings, and then random steps.
func play(t *testing.T, seed uint64, length int, c *counts) {
	o := openings[seed%uint64(len(openings))]
	h := &history{t: t, random: rand.New(rand.NewPCG(seed, 0)), counts: c, w: world.New(t),
		past: []tree{{}}, scripted: strings.Count(o.steps, ", ") + 1}
	defer func() {
		if t.Failed() {
			t.Logf("replay with: go test ./test/model -v -model.seed %d -model.histories 1 -model.steps %d", seed, length)
		}
		if t.Failed() || *histories == 1 {
			t.Logf("under\n%sthe steps were:\n%s", h.policy, strings.Join(h.steps, "\n"))
		}
	}()
	h.start(o)
	for step := range strings.SplitSeq(o.steps, ", ") {
		h.do(step)
	}
	for range length {
		h.do(h.next())
	}
	c.add("histories")
}

func (h *history) start(o opening) {
	h.model = model{approvals: max(1, o.approvals), maxRounds: cmp.Or(o.maxRounds, 4), commits: []commit{{}}}
	by := "first, second"
	if o.seated {
		by = `first, "role:reviewer"`
	}
	// A seat answers only as a step, so nothing is to wait for one.
	h.policy = fmt.Sprintf("review: {by: [%s], approvals: %d, max_rounds: %d, patience: 1ms}\nrisk: {person_paths: [/keys/]}\n", by, h.approvals, h.maxRounds)
	h.w.AddReviewer("first", "acme")
	h.w.AddReviewer("second", "zenith")
	author := h.w.Start(world.Options{Files: tree{}.files(h.policy, 0)})
	h.seats = map[string]*world.Actor{"author": author, "peer": h.w.Agent("gemini", "peer"), "lead": h.w.Agent("codex", "lead"),
		"person": h.w.Person()}
	for _, who := range []string{"lead", "peer", "author"} {
		if o.seated || who == "lead" {
			h.seats[who].Run("seconder", "seat", "join", "--role", "reviewer").Exits(0)
		}
	}
	h.seats["person"].Run("seconder", "seat", "grant", "lead", "--role", "lead").Exits(0)
}

func (c commit) String() string { return strings.ReplaceAll(fmt.Sprint(c.tree), " ", "") + c.by }

// do takes one step, written as "VERB[/DETAIL] [by SEAT]", and has the model judge the decision that follows.
func (h *history) do(step string) {
	action, who, named := strings.Cut(step, " by ")
	if !named {
		who = "author"
	}
	verb, detail, _ := strings.Cut(action, "/")
	h.steps = append(h.steps, step)
	h.counts.add("steps", verb)
	keepsAdmission := h.take(verb, detail, who)

	result := h.seats["author"].Status().Exits(0, 3)
	d := result.Decision()
	h.steps[len(h.steps)-1] += fmt.Sprintf(": %v %s %v", h.commits, d.State, d.Rules())
	h.counts.add("decisions")
	objection := h.objection()
	if d.Admitted {
		h.counts.add("admitted", d.State)
		if d.State == "approved" && !slices.Contains(h.reach(h.base(), false), h.head()) {
			objection = "an exception is all that it has, and it looks like an approval"
		}
		h.mustAgree(objection, result)
	} else if result.Held(); keepsAdmission && h.last.Admitted {
		h.t.Fatalf("%s ended an admission; %v", step, result)
	} else {
		rules := slices.Compact(slices.Sorted(slices.Values(d.Rules())))
		h.counts.add("held", rules...)
		if objection == "" {
			h.counts.add("held, where the model would admit", rules...)
		}
	}
	h.last = d
}

func (h *history) mustAgree(objection string, admitted world.Result) {
	if objection != "" {
		h.counts.add("wrong admissions")
		h.t.Fatalf("wrong admission: %s; %v", objection, admitted)
	}
}

func pick[T any](h *history, options ...T) T { return options[h.random.IntN(len(options))] }

// next draws a step. Every other one answers the hold, since chance alone seldom gets a change admitted.
func (h *history) next() string {
	step := pick(h, anySteps...)
	switch rules := h.last.Rules(); {
	case h.last.State == "paused" && h.random.IntN(2) == 0:
		step = "resume by person"
	case h.last.State == "empty" && h.random.IntN(4) > 0:
		step = pick(h, "commit by ANY", "commit by ANY", "revert", "redo by ANY")
	case len(rules) > 0 && h.random.IntN(2) == 0:
		if answers := remedies[pick(h, rules...)]; answers != nil {
			step = pick(h, answers...)
		} else {
			step = "clear by person"
		}
	}
	return strings.NewReplacer(
		"ANY", pick(h, "author", "author", "author", "author", "peer", "lead", "person"),
		"AGENT", pick(h, "author", "peer", "peer", "lead", "lead"),
		"VERDICT", string(pick(h, append([]kind{approved, approved, rejected}, verdicts...)...)),
		"FAULT", pick(h, "exit", "prose", "echo", "unread", "write"),
		"OTHER", pick(h, "guarded", "binary", "loosen", "broken"),
	).Replace(step)
}

// opening is how a history begins. Between them, the openings reach every kind of decision.
type opening struct {
	seated               bool
	approvals, maxRounds int
	steps                string
}

var openings = []opening{
	{steps: "commit, review/approve, rebase, commit, review/approve, squash, merge, push/approve, revert, push/approve, revert"},
	{maxRounds: 2, steps: "commit, reject, rename, contest, reject, overrule by person, hold by person, release by person"},
	{steps: "commit, review/high, amend, review/approve, clear by person, commit/elsewhere, review/bandage, clear, commit, review/unsure"},
	{steps: "commit/guarded, review/no risk, clear by person, commit/binary, review/approve, commit/broken, waive by person"},
	{steps: "commit, review/exit, waive, waive by lead, force, commit by lead, waive by lead, pause by person, resume by person"},
	{seated: true, steps: "commit by peer, review/prose, verdict/approve, verdict/approve by peer, verdict/approve by lead"},
	{approvals: 2, steps: "commit, reject, grow, review/approve, grow, review/settle"},
	{seated: true, approvals: 2, steps: "commit, review/approve, verdict/approve by peer"},
}

var anySteps = []string{
	"commit by ANY", "commit by ANY", "commit by ANY", "grow", "amend by ANY", "amend by ANY", "revert by ANY", "revert", "redo by ANY", "redo", "drop",
	"commit/OTHER", "squash", "reword", "rename", "scribble", "rebase", "rebase", "merge", "force",
	"review/VERDICT by ANY", "review/VERDICT", "review/FAULT", "whole/VERDICT", "reject", "reject", "verdict/VERDICT by AGENT",
	"push/approve", "push/approve by ANY", "push/VERDICT", "push/FAULT",
	"contest by AGENT", "overrule by person", "waive by ANY", "waive by lead", "clear by ANY", "hold by ANY", "release by ANY", "pause by ANY",
}

var remedies = map[string][]string{
	"no-review":         {"review/approve", "review/approve", "review/approve", "push/approve", "review/VERDICT", "reject", "verdict/VERDICT by AGENT"},
	"review-failed":     {"review/approve", "review/FAULT", "waive by lead"},
	"reviewer-silent":   {"verdict/approve by AGENT", "verdict/VERDICT by AGENT"},
	"changes-requested": {"contest", "contest", "amend", "grow", "review/approve", "reject", "overrule by person", "waive by lead"},
	"finding-stands":    {"review/settle", "review/approve", "contest", "redo", "overrule by person"},
	"disputed":          {"overrule by person", "contest", "waive by person"},
	"policy-invalid":    {"waive by person", "waive by lead", "clear by person", "redo"},
	"person-hold":       {"release by person", "release by person", "waive by person"},
}
