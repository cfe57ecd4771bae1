package model

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"seconder/test/world"
)

// take runs a step in the checkout and in the model, and reports whether an admission must survive it.
func (h *history) take(verb, detail, who string) (keepsAdmission bool) {
	seat := h.seats[who]
	switch verb {
	case "commit":
		h.commit(who, h.edited(detail))
	case "grow":
		h.commit(who, h.edited("elsewhere"), "--amend")
	case "amend":
		h.commit(who, h.edited(""), "--amend")
	case "revert":
		before := h.landedOn
		if n := len(h.commits); n > 1 {
			before = h.commits[n-2].tree
		}
		h.commit(who, before)
	case "redo":
		h.reset("--hard", 1)
		h.commit(who, pick(h, h.past...))
	case "drop":
		h.reset("--hard", max(1, len(h.commits)-1))
	case "squash":
		h.squash()
	case "reword":
		if len(h.commits) > 1 {
			seat.Git("commit", "-q", "--amend", "--only", "--allow-empty", "-m", fmt.Sprint("reworded at ", len(h.steps)))
			h.commits[len(h.commits)-1].rebased = true
		}
		return true
	case "scribble":
		h.w.Write(h.w.Repo, h.edited("").files(h.policy, h.news))
		return true
	case "rename":
		h.branch++
		seat.Git("branch", "-m", fmt.Sprint("work", h.branch))
		return true
	case "rebase", "force":
		return h.rebase(verb == "force")
	case "merge":
		h.upstream()
		seat.Git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
		if h.merged = len(h.commits) > 1; h.merged {
			h.commits = append(h.commits, commit{tree: h.head()})
		}
	case "review":
		h.ask(who, detail, func() world.Result { return seat.Review().Exits(0, 3) })
	case "whole":
		h.ask(who, detail, func() world.Result { return seat.Review("--whole").Exits(0, 3) })
	case "reject":
		h.ask(who, string(rejected), func() world.Result { return seat.Review().Exits(0, 3) })
	case "verdict":
		h.verdict(who, kind(detail))
	case "push":
		h.push(who, detail)
	case "contest", "overrule":
		h.dispose(who)
	default:
		h.act(who, verb)
	}
	return false
}

// edited returns the head with another value in one slot.
func (h *history) edited(where string) tree {
	next, slot := h.head(), h.random.IntN(codeSlots)
	switch where {
	case "loosen":
		next[policySlot] = (next[policySlot] + 1) % 2
		return next
	case "broken":
		next[policySlot] = brokenPolicy
		return next
	case "guarded":
		slot = guardedSlot
	case "binary":
		slot = binarySlot
	case "elsewhere":
		slot = (h.lastEdited() + 1 + h.random.IntN(codeSlots-1)) % codeSlots
	}
	next[slot] = (next[slot] + 1 + h.random.IntN(values-1)) % values
	return next
}

// lastEdited returns a line of code that the latest commit to edit any has edited.
func (h *history) lastEdited() int {
	for i := len(h.commits) - 1; i > 0; i-- {
		for slot := range codeSlots {
			if h.commits[i].tree[slot] != h.commits[i-1].tree[slot] {
				return slot
			}
		}
	}
	return 0
}

// commit amends only the work's own commits, which keeps every push a fast-forward.
func (h *history) commit(who string, next tree, amend ...string) {
	if len(h.commits) == 1 {
		amend = nil
	}
	h.past = append(h.past, next)
	h.seats[who].Commit(next.files(h.policy, h.news), append(amend, "--allow-empty", "-m", fmt.Sprint("step ", len(h.steps)))...)
	h.commits = append(h.commits[:len(h.commits)-len(amend)], commit{tree: next, by: who})
}

// reset keeps the first few commits, or after a merge only the target's.
func (h *history) reset(how string, keep int) {
	to := fmt.Sprint("HEAD~", len(h.commits)-keep)
	if h.merged {
		to, keep = "origin/main", 1
	}
	h.seats["author"].Git("reset", "-q", how, to)
	h.commits, h.merged = h.commits[:keep], false
}

func (h *history) squash() {
	head := h.head()
	h.reset("--soft", 1)
	h.commit("author", head)
}

func (h *history) upstream() {
	h.news++
	h.w.Upstream(h.base().files(h.policy, h.news))
	h.seats["author"].Git("reset", "-q", "--hard")
}

// rebase squashes first after a merge, since it would lose what was amended into that.
// With force, the author first tries to push over what the upstream has added.
func (h *history) rebase(force bool) (sameCommits bool) {
	if sameCommits = !h.merged; h.merged {
		h.squash()
	}
	h.upstream()
	if force {
		h.seats["author"].Git("fetch", "-q")
		result := h.ask("author", string(approved), func() world.Result { return h.seats["author"].Push("--force") })
		if result.Code == 0 {
			h.mustAgree("it drops a commit from the target", result)
		}
		result.Says("would drop commits")
		h.counts.add("pushes", "rewrites-target")
	}
	h.seats["author"].Rebase()
	for i := range h.commits {
		h.commits[i].rebased = true
	}
	return sameCommits
}

// ask runs a command that may call the reviewers, and tells the model what they were shown and said.
// The second reviewer mostly does as the first.
func (h *history) ask(who, outcome string, command func() world.Result) world.Result {
	slot := h.lastEdited()
	quote := line(slot, h.head()[slot])
	names, outcomes := []string{"first", "second"}, []string{outcome, outcome}
	if len(h.steps) > h.scripted && h.random.IntN(4) == 0 {
		outcomes[1] = pick(h, string(approved), string(rejected), "exit")
	}
	var before []int
	for i, name := range names {
		before = append(before, len(h.w.Reviewer(name).Calls()))
		h.w.Reviewer(name).Will(map[string]world.Answer{
			"approve": {}, "settle": {Settle: true}, "high": {Risk: "high"}, "no risk": {Risk: "none"},
			"bandage": {Verdict: "bandage"}, "unsure": {Verdict: "unsure"}, "changes": world.Rejection(fileOf(slot), quote),
			"exit": {Fault: "exit"}, "echo": {Fault: "echo"}, "unread": {Fault: "unread"}, "write": {Fault: "write"}, "prose": {Raw: new("APPROVED")},
		}[outcomes[i]])
	}
	refused := h.any(func(e *event) bool {
		return e.is(rejected) && h.isThisChange(e) && !h.since(e, contested, overruled) && !h.isOverruled(e)
	})
	result := command()
	for i, name := range names {
		for _, call := range h.w.Reviewer(name).Calls()[before[i]:] {
			if refused {
				h.t.Fatalf("a rejected change was put to a reviewer again; %v", result)
			}
			h.note(submitted, who, delta{}, "")
			h.hear(name, kind(outcomes[i]), call.Prompt(), quote)
		}
	}
	return result
}

// hear notes a verdict on what a text showed: the way from one of the commits to the head.
func (h *history) hear(who string, outcome kind, text, quote string) {
	h.counts.add("answers", string(outcome))
	if !slices.Contains(verdicts, outcome) {
		return
	}
	if _, change, ok := strings.Cut(text, "\n## The change\n"); ok {
		text = change
	}
	text, _, _ = strings.Cut(text, "\n## ")
	text, _, _ = strings.Cut(text, "\n### Added and then removed")
	var shown delta
	for _, match := range editedLine.FindAllStringSubmatch(text, -1) {
		if slot, value := match[2][0]-'0', int(match[3][0]-'0'); match[1] == "-" {
			shown[slot].from = value
		} else {
			shown[slot].to = value
		}
	}
	// A binary file is only named, so more than one stretch can fit.
	var fitting []delta
	for _, c := range h.commits {
		stretch := between(c.tree, h.head())
		if strings.Contains(text, fileOf(binarySlot)) {
			shown[binarySlot] = stretch[binarySlot]
		}
		if stretch == shown && !slices.Contains(fitting, stretch) && (stretch != delta{} || len(fitting) == 0) {
			fitting = append(fitting, stretch)
		}
	}
	if len(fitting) == 0 {
		// A seat can answer a candidate from before a squash.
		fitting = []delta{shown}
	}
	for _, stretch := range fitting {
		h.note(outcome, who, stretch, quote)
	}
}

var editedLine = regexp.MustCompile(`(?m)^([-+])[\t#]slot(\d) := value(\d)$`)

// verdict has a seat answer the change's candidate, whether or not it was asked.
func (h *history) verdict(who string, outcome kind) {
	slot := h.lastEdited()
	quote, seat := line(slot, h.head()[slot]), h.seats[who]
	reply := map[kind]string{approved: "approve\nRisk: low", settled: "approve\nRisk: low", risky: "approve\nRisk: high, it is money", unrated: "approve",
		bandage: "bandage\nRisk: low", unsure: "unsure\nRisk: low", rejected: "changes\nRisk: low\n\n- " + fileOf(slot) + ": `" + quote + "` is wrong."}[outcome]
	if outcome == settled {
		outcome = approved
	}
	if h.last.Candidate == "" {
		return
	}
	var shown world.Decision
	seat.Run("seconder", "show", h.last.Candidate, "--json").Exits(0).JSON(&shown)
	patch := seat.Run("seconder", "show", h.last.Candidate, "--patch").Exits(0).Stdout
	h.w.Write(h.w.Root, world.Files{"reply.md": reply})
	result := seat.Run("seconder", "verdict", h.last.Candidate, "--patch-id", shown.Change.PatchID, "--reply", h.w.Path("reply.md"))
	if !h.accepted("verdict", result) {
		return
	}
	if h.wrote(who) && !h.last.Admitted {
		h.t.Fatalf("%s judged its own change; %v", who, result)
	} else {
		h.hear(who, outcome, patch, quote)
	}
}

func (h *history) accepted(verb string, result world.Result) bool {
	h.counts.add([]string{"acts", "refused acts"}[result.Exits(0, 1).Code], verb)
	if result.Code != 0 {
		h.steps[len(h.steps)-1] += fmt.Sprintf(" (%.70s)", strings.TrimSpace(result.Stderr))
	}
	return result.Code == 0
}

// dispose takes only the ids and quotes of findings from the product.
func (h *history) dispose(who string) {
	for _, f := range slices.Backward(h.last.Findings) {
		if f.State == "open" || f.State == "disputed" {
			if h.accepted("dispose", h.seats[who].Run("seconder", "dispose", f.ID, "--wrong", "it cannot happen")) {
				h.note(map[bool]kind{true: overruled, false: contested}[who == "person"], who, delta{}, f.Quote)
			}
			return
		}
	}
}

// act runs a command that is a person's, or for a waiver also a lead's.
func (h *history) act(who, verb string) {
	args := map[string][]string{"waive": {"--reason", "urgent"}, "hold": {"--reason", "wait"}, "pause": {"1h", "--reason", "outage"}}[verb]
	result := h.seats[who].Run("seconder", append([]string{verb}, args...)...)
	if !h.accepted(verb, result) {
		return
	}
	switch byLead := verb == "waive" && who == "lead" && !h.wrote(who); {
	case byLead:
		h.waive(leadWaived, who)
	case who != "person":
		h.t.Fatalf("%s was allowed to %s; %v", who, verb, result)
	case verb == "waive":
		h.waive(waived, who)
	case verb == "pause", verb == "resume":
		h.paused = verb == "pause"
	default:
		h.note(kind(verb), who, h.change(), "")
	}
}

// push keeps an admitted edit of the policy back, since the model knows only one policy.
func (h *history) push(who, outcome string) {
	if h.head()[policySlot] != 0 && (h.paused || h.any(func(e *event) bool { return e.is(cleared, waived) })) {
		return
	}
	before := h.w.Tip()
	result := h.ask(who, outcome, func() world.Result { return h.seats[who].Push() })
	if result.Code != 0 {
		h.counts.add("pushes", "held")
		if h.last.Admitted || h.w.Tip() != before {
			h.t.Fatalf("the push disagrees with status, or with the remote; %v", result)
		}
		return
	}
	h.mustAgree(h.objection(), result)
	h.counts.add("pushes", "landed")
	h.landedOn = h.base()
	h.land()
	h.merged = false
}
