package model

import (
	"slices"
	"strings"

	"seconder/test/world"
)

func (h *history) accepted(verb string, result world.Result) bool {
	if result.Exits(0, 1).Code == 0 {
		h.counts.add("acts", verb)
		return true
	}
	h.counts.add("refused acts", verb)
	h.remark(" (%.70s)", strings.TrimSpace(result.Stderr))
	return false
}

// dispose sets the latest standing finding aside.
func (h *history) dispose(who string) {
	for _, f := range slices.Backward(h.last.Findings) {
		if f.State == "open" || f.State == "disputed" {
			h.disposeOf(who, []string{"dispose", f.ID, "--wrong", "it cannot happen"})
			return
		}
	}
}

// disposeOf runs a disposal. It takes from the product only which quote the finding's id stands for.
func (h *history) disposeOf(who string, args []string) world.Result {
	result := h.actors[who].Run("seconder", args...)
	if !h.accepted("dispose", result) {
		return result
	}
	disposal := event{kind: contested, by: who, work: h.snapshot(), sure: yes}
	if who == "person" {
		disposal.kind = overruled
	}
	for _, f := range h.last.Findings {
		if f.ID == args[1] {
			disposal.quote.to = f.Quote
		}
	}
	h.note(disposal)
	return result
}

// act runs a command that is a person's, or for a waiver also a lead's.
func (h *history) act(who, verb string) {
	switch verb {
	case "waive", "hold":
		h.runAct(who, []string{verb, "--reason", "it is the launch"})
	case "pause":
		h.runAct(who, []string{verb, "1h", "--reason", "an outage"})
	default:
		h.runAct(who, []string{verb})
	}
}

func (h *history) runAct(who string, args []string) world.Result {
	verb, w := args[0], h.snapshot()
	result := h.actors[who].Run("seconder", args...)
	if !h.accepted(verb, result) {
		return result
	}
	act := event{kind: kind(verb), by: who}
	switch {
	case verb == "waive" && who == "lead" && !h.wrote(who, w):
		act.kind = leadWaived
	case who != "person":
		h.fail("wrong admission", "an agent may "+verb, result)
	case verb == "pause", verb == "resume":
		h.paused = verb == "pause"
		return result
	}
	// A person who acts on a change that was never submitted goes on the record as its submitter.
	submission := *w
	if who == "person" {
		submission.caller = who
	}
	h.tie(&submission)
	h.submitted(&submission)
	if len(args) == 1 || h.candidates[args[1]] == nil {
		h.noteAct(act, w, yes)
		return result
	}
	// The gate offers the change's own candidate as a name for the change, although it may have been stored as part of another.
	stored := h.candidates[args[1]]
	if args[1] != h.last.Candidate {
		h.noteAct(act, stored, yes)
		return result
	}
	h.noteAct(act, w, yes)
	if !stored.isStill(w) {
		h.noteAct(act, stored, maybe)
	}
	return result
}

func (h *history) noteAct(act event, w *work, sure truth) {
	act.work, act.sure = w, sure
	if act.is(cleared) {
		act.sure = min(sure, h.isRead(w))
	}
	h.note(act)
}
