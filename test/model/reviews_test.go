package model

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"seconder/test/world"
	"seconder/test/world/scripted"
)

// issue is the one key that work is ever submitted under.
const issue = "SHOP-1"

var reviewers = []string{"first", "second"}

// reply is what a reviewer is told to say, and what that means.
type reply struct {
	kind   kind
	risky  bool
	quote  edit
	answer world.Answer
}

// replyFor makes the reply that a step names. A rejection needs a statement to quote, and without one is an approval.
func replyFor(outcome string, w *work) reply {
	switch outcome {
	case "approve":
		return reply{kind: approved}
	case "settle":
		return reply{kind: approved, answer: world.Answer{Settle: true}}
	case "high":
		return reply{kind: approved, risky: true, answer: world.Answer{Risk: "high"}}
	case "no risk":
		return reply{kind: unrated, answer: world.Answer{Risk: "none"}}
	case "bandage", "unsure":
		return reply{kind: kind(outcome), answer: world.Answer{Verdict: outcome}}
	case "prose":
		return reply{kind: unusable, answer: world.Answer{Raw: new("APPROVED")}}
	case "exit", "echo", "unread", "write":
		return reply{kind: unusable, answer: world.Answer{Fault: scripted.Fault(outcome)}}
	}
	quote, found := quotable(w)
	if !found {
		return reply{kind: approved}
	}
	path := w.head().path(quote.spot().file)
	r := reply{kind: rejected, quote: quote, answer: world.Rejection(path, quote.line())}
	switch outcome {
	case "changes high":
		r.risky, r.answer.Risk = true, "high"
	case "garbled":
		r.answer.Raw = new(fmt.Sprintf(garbledRejection, path, quote.line()))
	}
	return r
}

// garbledRejection has quote marks in a string, which make it no JSON.
const garbledRejection = `{"token": "{token}", "verdict": "changes", "risk": "low", "risk_reason": "small", "summary": "read it",
"files_read": [%[1]q], "settled": [], "findings": [{"file": %[1]q, "line": 1, "quote": %[2]q,
"problem": "it fails for an "empty" basket", "require": "mend it", "severity": "blocking"}]}`

// quotable returns the latest statement that the change adds. A removed one can be quoted only from the patch,
// so it must be the last commit's.
func quotable(w *work) (quote edit, found bool) {
	net := w.net().statements()
	for i := w.last(); i > 0; i-- {
		for _, e := range w.made(i) {
			if net.has(e) && (e.to != "" || removesLast(w, e)) {
				return e, true
			}
		}
	}
	return edit{}, false
}

// removesLast reports whether a line stays where it was until the last commit, so that any patch of the work's end shows its removal.
func removesLast(w *work, e edit) bool {
	path := w.head().path(e.spot().file)
	return !slices.ContainsFunc(w.commits[:w.last()], func(c commit) bool {
		return c.tree[e.at] != e.from || c.tree.path(e.spot().file) != path
	})
}

// submit takes a step that puts the change before the gate.
func (h *history) submit(verb, outcome string) {
	switch verb {
	case "review":
		h.review(outcome)
	case "whole":
		h.review(outcome, "--whole")
	case "issue":
		h.now.issue = issue
		h.review(outcome, "--issue", issue)
	case "late":
		h.reviewLate(outcome)
	case "push":
		h.push(h.snapshot(), outcome)
	case "prefix":
		h.straighten()
		prefix := h.snapshot()
		if prefix.last() > 1 {
			prefix.commits, prefix.branch, prefix.issue = prefix.commits[:2+h.random.IntN(prefix.last()-1)], "", ""
		}
		h.push(prefix, outcome)
	case "force":
		h.forcePush()
	}
}

func (h *history) review(outcome string, flags ...string) {
	w := h.snapshot()
	h.last = h.judge(w, h.ask(w, outcome, "seconder", append([]string{"review", "--json"}, flags...)...))
}

// push keeps an edit of the policy back, since the model knows only one policy.
func (h *history) push(w *work, outcome string) {
	if w.editsAfter(0).touches(policyFile) && (h.paused || len(h.all(cleared, waived)) > 0) {
		return
	}
	source, whole := "HEAD", w.last() == h.now.last()
	if !whole {
		source = fmt.Sprint("HEAD~", h.now.last()-w.last())
	}
	result := h.ask(w, outcome, "git", "push", "origin", source+":refs/heads/"+w.target)
	if result.Code == 0 {
		h.remark(": %v landed", w)
		h.counts.add("pushes", "landed")
		causes := h.causes(w)
		h.countDecision(causes)
		h.mustAdmit(causes, result)
		h.land(w)
		h.now.commits, h.now.issue = h.now.commits[w.last():], ""
		return
	}
	h.counts.add("pushes", "held")
	d := h.judge(w, h.actors[w.caller].Status(source))
	if d.Admitted {
		h.fail("unexplained hold", "a push that status admits", result)
	}
	if whole {
		h.last = d
	}
}

// forcePush tries to push over what the upstream has added, and then rebases.
func (h *history) forcePush() {
	h.answer()
	w := h.snapshot()
	tip := h.upstream("")
	result := h.ask(w, "approve", "git", "push", "--force", "origin", "HEAD:refs/heads/"+w.target)
	if result.Code == 0 {
		h.fail("wrong admission", "a rewrite of the target", result)
	}
	result.Says("would drop commits")
	h.counts.add("pushes", "rewrites-target")
	h.rebase(tip)
}

func (h *history) callsMade() (total int) {
	for _, reviewer := range reviewers {
		total += len(h.w.Reviewer(reviewer).Calls())
	}
	return total
}

// ask runs a command that may call the reviewers, and tells the model what they were shown and said.
// The second reviewer mostly does as the first. After a garbled reply it approves.
func (h *history) ask(w *work, outcome, program string, args ...string) world.Result {
	replies := []reply{replyFor(outcome, w), replyFor(outcome, w)}
	if outcome == "garbled" {
		replies[1] = replyFor("approve", w)
	} else if h.chance(4) {
		replies[1] = replyFor(pick(h, "approve", "changes", "exit"), w)
	}
	for i, reviewer := range reviewers {
		h.w.Reviewer(reviewer).Will(replies[i].answer)
	}
	refused := some(h.all(rejected), func(f *event) truth {
		return min(is(f.work.isStill(w)), h.isOpen(f, w), not(h.isContested(f)))
	})
	began := h.submitted(w).at
	result := h.await(h.actors[w.caller].Start(program, args...), w)
	for i, reviewer := range reviewers {
		for _, p := range h.newCalls(reviewer) {
			if refused == yes {
				h.fail("wrong admission", "a rejected change is put to a reviewer again", result)
			}
			h.hear(event{by: reviewer, began: began}, replies[i], p, w)
		}
	}
	if h.seated {
		// A seat may have been asked, and may never answer.
		h.note(event{kind: reading, by: "a seat", work: w, sure: maybe})
	}
	return result
}

func (h *history) note(e event) *event {
	e.step = len(h.steps)
	return h.add(e)
}

// packet is what a reviewer was given.
type packet struct {
	Candidate, Patch string
	OpenFindings     []struct{ Quote string } `json:"open_findings"`
}

func (h *history) newCalls(reviewer string) (packets []packet) {
	for _, call := range h.w.Reviewer(reviewer).Calls()[h.heard[reviewer]:] {
		var p packet
		if err := json.Unmarshal([]byte(call.Read("packet")), &p); err != nil {
			h.t.Fatal(err)
		}
		packets = append(packets, p)
		h.heard[reviewer]++
	}
	return packets
}

// hear notes a reply as being about what its packet showed: the last commits of the work, or of its candidate from before a squash.
func (h *history) hear(e event, r reply, p packet, w *work) {
	h.meet(p.Candidate, w)
	// To read no file is no fault where none is shown.
	if r.answer.Fault == "unread" && p.Patch == "" {
		r.kind = approved
	}
	e.kind, e.risky, e.quote, e.work = r.kind, r.risky, r.quote, w
	h.counts.add("answers", string(r.kind))
	for _, f := range p.OpenFindings {
		if r.answer.Settle {
			e.settles = append(e.settles, f.Quote)
		}
	}
	starts := shownFrom(w, p.Patch)
	if len(starts) == 0 {
		e.work = h.candidates[p.Candidate]
		starts = shownFrom(e.work, p.Patch)
	}
	if len(starts) == 0 {
		h.fail("wrong admission", "a reviewer is shown something else than the change", p.Patch)
	}
	for _, e.start = range starts {
		e.sure = surely(len(starts) == 1)
		h.remark(" (%s: %s from %d)", e.by, e.kind, e.start)
		h.note(e)
	}
}

// lateReview is a review whose reviewer waits for a file.
type lateReview struct {
	reviewer, file string
	reply          reply
	packet         packet
	work           *work
	began          int
}

// reviewLate starts a review and leaves it running. That takes a launched reviewer whose verdict ends the round.
func (h *history) reviewLate(outcome string) {
	if h.late != nil || h.seated || h.approvals > 1 || !h.last.ReviewOwed {
		h.review(outcome)
		return
	}
	w := h.snapshot()
	late := &lateReview{file: fmt.Sprint("answer", h.nextSerial()), reply: replyFor(outcome, w), work: w}
	late.reply.answer.WaitFor = h.w.Path(late.file)
	for _, reviewer := range reviewers {
		h.w.Reviewer(reviewer).Will(late.reply.answer)
	}
	calls := h.callsMade()
	late.began = h.submitted(w).at
	h.actors[w.caller].Review("--no-wait").Exits(0, 3)
	h.w.Until("the review to start", func() bool { return h.callsMade() > calls })
	for _, reviewer := range reviewers {
		for _, p := range h.newCalls(reviewer) {
			late.reviewer, late.packet, h.late = reviewer, p, late
			h.hear(event{by: reviewer}, reply{kind: reading}, p, w)
		}
	}
}

// await waits for a command. If that may be waiting for the late review, the reviewer answers after a while.
func (h *history) await(job *world.Job, w *work) world.Result {
	if h.late == nil {
		return job.Wait()
	}
	mayWait := some(h.all(reading), func(e *event) truth { return max(h.stands(e, w), h.ends(e, w)) }) > no
	patience := time.Now().Add(time.Second)
	h.w.Until("a command that has no cause to wait for the late review", func() bool {
		return job.Ended() || (mayWait && time.Now().After(patience))
	})
	if !job.Ended() {
		h.answer()
	}
	return job.Wait()
}

// answer lets the late reviewer answer, and waits until its verdict is stored.
func (h *history) answer() {
	late := h.late
	if late == nil {
		return
	}
	type entry struct{ Candidate, Outcome string }
	stored := func() int {
		var log struct{ Events []entry }
		h.w.Process().Run("seconder", "log", "-n", "0", "--json").Exits(0).JSON(&log)
		return len(slices.DeleteFunc(log.Events, func(e entry) bool {
			return e.Candidate != late.packet.Candidate || e.Outcome == ""
		}))
	}
	before := stored()
	h.w.Write(h.w.Root, world.Files{late.file: ""})
	h.w.Until("the late verdict", func() bool { return stored() > before })
	h.late = nil
	h.events = slices.DeleteFunc(h.events, func(e *event) bool { return e.is(reading) })
	h.hear(event{by: late.reviewer, began: late.began}, late.reply, late.packet, late.work)
}

// verdict has a seat answer the change's candidate, whether or not it was asked.
func (h *history) verdict(who, outcome string) {
	candidate, seat := h.last.Candidate, h.actors[who]
	if candidate == "" {
		return
	}
	w := h.candidates[candidate]
	r := replyFor(outcome, w)
	text := fmt.Sprintf("%s\nRisk: low\n", r.kind)
	if r.kind == unrated {
		text = "approve\n"
	} else if r.risky {
		text = fmt.Sprintf("%s\nRisk: high, it is money\n", r.kind)
	}
	if r.kind == rejected {
		text += fmt.Sprintf("\n- %s: `%s` is wrong.\n", r.answer.Findings[0].File, r.quote.line())
	}
	var shown struct {
		world.Decision
		Patch string
	}
	seat.Run("seconder", "show", candidate, "--patch", "--json").Exits(0).JSON(&shown)
	h.w.Write(h.w.Root, world.Files{"reply.md": text})
	result := seat.Run("seconder", "verdict", candidate, "--patch-id", shown.Change.PatchID, "--reply", h.w.Path("reply.md"))
	if !h.accepted("verdict", result) {
		return
	}
	if h.wrote(who, w) {
		h.fail("wrong admission", "an author's verdict is taken", result)
	}
	h.hear(event{by: who, seated: true}, r, packet{Candidate: candidate, Patch: shown.Patch}, w)
}
