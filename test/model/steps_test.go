package model

import (
	"slices"
	"strings"
)

// opening is how a history begins.
type opening struct {
	seated               bool
	approvals, maxRounds int
	steps                string
}

// Between them, the openings reach every kind of decision, and each way in which an objection can be lost or pinned on a stranger.
var openings = []opening{
	// Approvals and their chains.
	{steps: "commit, review/approve, rebase, commit/other file, review/approve, squash, merge, push/approve, revert, push/approve, revert"},
	{approvals: 2, steps: "commit, review/changes, amend/other file, review/approve, amend/same file, review/settle"},
	{steps: "commit/guarded, review/no risk, follow, commit/binary, review/approve, commit/broken, waive by person"},
	{steps: "commit, review/exit, waive, waive by lead, force, commit by lead, waive by lead, pause by person, resume by person"},
	{seated: true, steps: "commit by peer, review/prose by author, verdict/approve, verdict/approve by peer, verdict/approve by lead"},
	{seated: true, approvals: 2, steps: "commit, review/approve, verdict/approve by peer"},
	// Ways out.
	{maxRounds: 2, steps: "commit, review/changes, rename, contest, review/changes, overrule by person, hold by person, follow"},
	{steps: "commit, review/changes, contest, review/changes, follow/disputed"},
	{steps: "commit, review/high, amend/rework, review/approve, follow, commit/other file, review/bandage, clear, commit, review/unsure"},
	// An objection goes where its edits go.
	{steps: "commit/migration, commit/two, review/high, prefix/approve, branch by peer, pick/first, push/approve"},
	{steps: "commit, commit/other file, commit/other file, hold by person, prefix/approve, branch by peer, checkout/first, push/approve"},
	{steps: "commit, review/changes, stash, commit/same file, push/approve, pop, amend/other file, push/approve"},
	{steps: "commit/two, review/high, split, undo, review/approve, follow, push/approve, branch by peer, retype/first, push/approve"},
	{steps: "commit, review/changes high, drop, rebase/move, branch by peer, retype/first, amend/two, push/approve"},
	{steps: "branch/detached, commit, review/high, amend/rework, push/approve"},
	{steps: "commit, review/changes, hold by person, retarget, push/approve"},
	{steps: "commit, issue/unsure, branch by peer, commit/same file, issue/approve"},
	{steps: "commit, late/changes, commit/other file, push/approve, answer"},
	{steps: "commit, push/garbled"},
	// And nowhere else.
	{steps: "commit/checked, review/high, branch by peer, commit/checked, review/approve, clear by person, " +
		"switch, amend/other file, push/approve"},
	{steps: "commit, review/high, drop, commit/same file, review/approve, branch by peer, retype/first, amend/rework, review/approve"},
}

// openingOf returns a seed's opening. Without openings, a history keeps only the policy of one.
func openingOf(seed uint64) opening {
	o := openings[seed%uint64(len(openings))]
	if !*useOpenings {
		o.steps = ""
	}
	if *givenSteps != "" {
		o.steps = *givenSteps
	}
	return o
}

// next draws a step, or a few that belong together. It leans toward what the last decision makes worth trying,
// since chance alone seldom gets a change admitted, and a lost objection shows only in a change that has its approval.
func (h *history) next() string {
	steps := pick(h, pick(h, edits, edits, moves, moves, submissions, exceptions)...)
	rules := h.last.Rules()
	switch {
	case h.now.last() == 0:
		steps = pick(h, "commit/EDIT", "commit/EDIT", "commit/two", "commit/EDIT by ANY", "revert", "retype", "pick", "pop", "switch")
	case h.paused && h.random.IntN(2) == 0:
		steps = "resume by person"
	case h.late != nil && h.random.IntN(2) == 0:
		steps = pick(h, "answer", pick(h, dodges...)+", push/approve")
	case h.now.last() > 4:
		steps = pick(h, "squash", "branch by ANY", "stash", "push/approve")
	case h.last.Admitted && h.random.IntN(3) == 0:
		steps = "push/approve"
	case slices.ContainsFunc(rules, isObjection) && h.random.IntN(3) == 0:
		steps = pick(h, dodges...) + pick(h, ", review/approve", ", push/approve")
	case len(rules) > 0 && h.random.IntN(2) == 0:
		steps = "follow"
		if answers := remedies[pick(h, rules...)]; answers != nil {
			steps = pick(h, answers...)
		}
	}
	return strings.NewReplacer(
		"ANY", pick(h, "author", "author", "author", "peer", "peer", "peer", "lead", "person"),
		"AGENT", pick(h, "author", "peer", "peer", "lead", "lead"),
		"VERDICT", pick(h, "approve", "settle", "high", "high", "no risk", "bandage", "unsure", "changes", "changes", "changes high"),
		"FAULT", pick(h, "exit", "prose", "echo", "unread", "write", "garbled"),
		"EDIT", pick(h, "any", "any", "two", "two", "checked", "checked", "rework", "rework", "beside", "same file", "same file",
			"other file", "remove", "migration", "import", "check"),
		"OTHER", pick(h, "guarded", "binary", "loosen", "broken"),
	).Replace(steps)
}

var edits = []string{
	"commit/EDIT", "commit/EDIT", "commit/EDIT", "commit/EDIT by ANY", "amend/EDIT", "amend/EDIT", "amend/EDIT by ANY", "amend/rework",
	"commit/move", "commit/OTHER", "revert", "undo", "reword", "scribble", "drop, commit/EDIT", "branch by ANY, commit/EDIT",
	"branch by ANY, commit/EDIT", "branch/detached by ANY, commit/EDIT",
}

// moves take edits somewhere else, or change what is around them.
var moves = []string{
	"squash", "split", "split, prefix/approve", "prefix/approve", "prefix/approve",
	"stash", "pop", "stash, commit/same file, push/approve, pop",
	"pick", "retype", "checkout", "branch by ANY, pick", "branch by ANY, retype", "branch by ANY, checkout", "drop, retype",
	"switch", "switch", "rename", "detach", "retarget", "rebase", "rebase/hotfix", "rebase/move", "merge",
}

func isObjection(rule string) bool { return !slices.Contains(reviewRules, rule) }

// dodges are what people do next when work is held. Some keep its edits, and some only come near them.
var dodges = []string{
	"split, undo", "amend/rework", "amend/other file", "commit/move", "commit/EDIT", "detach, amend/rework", "retarget", "rebase/move",
	"stash, commit/same file, push/approve, pop, amend/EDIT", "drop, commit/EDIT", "drop, commit/beside", "drop, rebase, commit/rework",
	"branch by ANY, pick/latest", "branch by ANY, checkout/latest, amend/EDIT", "branch by ANY, retype, commit/move",
	"branch by ANY, commit/rework", "branch by ANY, commit/checked", "branch by ANY, commit/same file", "branch by ANY, commit/move",
}

var submissions = []string{
	"review/VERDICT", "review/VERDICT by ANY", "review/FAULT", "whole/VERDICT", "issue/VERDICT", "late/VERDICT", "verdict/VERDICT by AGENT",
	"push/approve", "push/approve by ANY", "push/VERDICT", "push/FAULT", "prefix/VERDICT", "force",
}

var exceptions = []string{
	"contest by AGENT", "overrule by person", "waive by ANY", "waive by lead", "waive by person", "clear by ANY", "clear by person",
	"hold by ANY", "hold by person", "hold by person", "release by ANY", "pause by ANY", "follow",
}

var remedies = map[string][]string{
	"no-review": {
		"follow/no-review", "review/approve", "review/approve", "push/approve",
		"review/VERDICT", "review/VERDICT", "review/VERDICT", "review/VERDICT", "issue/VERDICT", "late/VERDICT", "late/VERDICT",
	},
	"review-failed":   {"follow/review-failed", "review/FAULT", "waive by lead"},
	"reviewer-silent": {"verdict/approve by AGENT", "verdict/VERDICT by AGENT", "follow/reviewer-silent"},
	"changes-requested": {
		"contest", "contest", "amend/rework", "commit/rework", "follow", "review/changes", "overrule by person", "waive by lead",
	},
	"finding-stands": {"review/settle", "follow", "contest", "commit/rework", "overrule by person"},
	"disputed":       {"follow/disputed", "contest", "waive by person"},
	"policy-invalid": {"follow", "waive by person", "waive by lead", "clear by person", "drop"},
}
