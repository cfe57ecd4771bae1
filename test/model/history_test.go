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

// history is a real checkout with its model. The branch that is checked out always stands on the target's tip.
type history struct {
	model
	t      *testing.T
	random *rand.Rand
	counts *counts
	w      *world.World
	actors map[string]*world.Actor
	seated bool
	policy string

	// now is the work that is checked out, and parked has that of the other branches.
	now    work
	parked []work
	// past has each commit that was made, and stash what was put aside.
	past, stash []made
	// serial numbers statements, branches and targets.
	serial int

	// candidates has the work that each id was first seen for.
	candidates map[string]*work
	// heard counts each reviewer's calls that the model knows of, and late is the review that is held back.
	heard map[string]int
	late  *lateReview

	last decision
	// steps are those taken so far, of which the first few are scripted.
	steps    []string
	scripted int
}

// made is a commit with the tree that it was made on.
type made struct {
	commit
	parent *tree
}

// play runs the history that a seed stands for: an opening, and then random steps.
func play(t *testing.T, seed uint64, c *counts) {
	o := openingOf(seed)
	script := strings.FieldsFunc(strings.ReplaceAll(o.steps, ", ", ","), func(r rune) bool { return r == ',' })
	h := &history{t: t, random: rand.New(rand.NewPCG(seed, 0)), counts: c, w: world.New(t), seated: o.seated, serial: 100,
		candidates: map[string]*work{}, heard: map[string]int{}, scripted: len(script)}
	defer func() {
		if t.Failed() {
			t.Logf("replay with: go test ./test/model -v -model.seed %d -model.histories 1 -model.steps %d -model.openings=%t",
				seed, *length, *useOpenings)
		}
		if t.Failed() || *histories == 1 {
			t.Logf("under\n%sthe steps were:\n%s", h.policy, strings.Join(h.steps, "\n"))
		}
	}()
	h.start(o)
	for _, step := range script {
		h.do(step)
	}
	for len(h.steps) < len(script)+*length {
		for step := range strings.SplitSeq(h.next(), ", ") {
			h.do(step)
		}
	}
	h.answer()
	c.add("histories")
}

func (h *history) start(o opening) {
	h.model = model{approvals: max(1, o.approvals), maxRounds: cmp.Or(o.maxRounds, 6),
		ties: map[edit][]string{}, heirs: map[int][]string{}}
	by := "first, second"
	if o.seated {
		by = `first, "role:reviewer"`
	}
	// A seat answers only as a step, so nothing is to wait for one.
	h.policy = fmt.Sprintf("review: {by: [%s], approvals: %d, max_rounds: %d, patience: 1ms}\nrisk: {person_paths: [/keys/]}\n",
		by, h.approvals, h.maxRounds)
	h.w.AddReviewer("first", "acme")
	h.w.AddReviewer("second", "zenith")
	first := firstTree()
	author := h.w.Start(world.Options{Files: first.files(h.policy)})
	h.actors = map[string]*world.Actor{
		"author": author, "peer": h.w.Agent("gemini", "peer"), "lead": h.w.Agent("codex", "lead"), "person": h.w.Person(),
	}
	for _, who := range []string{"lead", "peer", "author"} {
		if o.seated || who == "lead" {
			h.actors[who].Run("seconder", "seat", "join", "--role", "reviewer").Exits(0)
		}
	}
	h.actors["person"].Run("seconder", "seat", "grant", "lead", "--role", "lead").Exits(0)
	tip := commit{id: author.Git("rev-parse", "HEAD"), tree: &first}
	h.now = work{commits: []commit{tip}, branch: "work", lineage: "work", target: "main", caller: "author"}
}

// snapshot returns the work as it is now.
func (h *history) snapshot() *work {
	w := h.now
	w.commits = slices.Clone(w.commits)
	h.tie(&w)
	return &w
}

// do takes one step, written as "VERB[/DETAIL] [by WHO]", and has the model judge the decision that follows.
// Whoever is named in a step of the author's goes on as the author.
func (h *history) do(step string) {
	action, who, named := strings.Cut(step, " by ")
	if !named {
		who = h.now.caller
	}
	verb, detail, _ := strings.Cut(action, "/")
	h.steps = append(h.steps, fmt.Sprintf("%2d %s", len(h.steps)+1, step))
	h.counts.add("steps", verb)
	before := h.last
	var keepsAdmission bool
	switch verb {
	case "review", "whole", "issue", "late", "push", "prefix", "force":
		h.now.caller = who
		h.submit(verb, detail)
	case "answer":
		h.answer()
	case "verdict":
		h.verdict(who, detail)
	case "follow":
		h.follow(detail)
	case "contest", "overrule":
		h.dispose(who)
	case "clear", "waive", "hold", "release", "pause", "resume":
		h.act(who, verb)
	default:
		h.now.caller = who
		keepsAdmission = h.useGit(verb, detail)
	}
	switch {
	case h.last.step == len(h.steps):
	case h.now.last() == 0 && len(h.steps) > h.scripted:
		// A branch with no commits is not worth a decision each time.
		h.last = decision{}
	default:
		h.status()
	}
	if keepsAdmission && before.Admitted && h.last.State == "held" {
		h.fail("unexplained hold", verb+" ended an admission", h.last.result)
	}
	h.write(h.w.Repo, h.now.head())
}

// remark adds to the account of the present step.
func (h *history) remark(format string, args ...any) {
	h.steps[len(h.steps)-1] += fmt.Sprintf(format, args...)
}

// fail ends the history at a fault of the product.
func (h *history) fail(fault, kind string, details ...any) {
	h.t.Helper()
	h.counts.add("faults", fault+" ("+kind+")")
	h.t.Fatalf("%s (%s): %s", fault, kind, fmt.Sprintln(details...))
}

func pick[T any](h *history, options ...T) T { return options[h.random.IntN(len(options))] }

// chance is true once in n times, and never in an opening.
func (h *history) chance(n int) bool { return len(h.steps) > h.scripted && h.random.IntN(n) == 0 }

func (h *history) nextSerial() int {
	h.serial++
	return h.serial
}
