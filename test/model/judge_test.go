package model

import (
	"slices"
	"strings"

	"seconder/test/world"
)

// decision is what the gate said in a step.
type decision struct {
	world.Decision
	ReviewOwed bool `json:"review_owed"`

	result world.Result
	step   int
}

func (h *history) status() { h.last = h.judge(h.snapshot(), h.actors[h.now.caller].Status()) }

// judge fails unless the model allows the decision: each objection that surely stands needs a reason, and each reason a cause.
func (h *history) judge(w *work, result world.Result) decision {
	d := decision{result: result, step: len(h.steps)}
	result.Exits(0, 3).JSON(&d)
	h.meet(d.Candidate, w)
	rules := slices.Compact(slices.Sorted(slices.Values(d.Rules())))
	h.remark(": %v is %s %v", w, d.State, rules)
	causes := h.causes(w)
	h.countDecision(causes)
	if d.Admitted {
		h.counts.add("admitted", d.State)
		h.mustAdmit(causes, result)
		if d.State == "approved" && h.covered(w, standard{}) == no {
			h.fail("wrong admission", "an exception looks like an approval", result)
		}
		return d
	}
	result.Held()
	h.counts.add("held", rules...)
	for _, c := range causes {
		// Another hold must not hide that an objection is gone.
		given := slices.ContainsFunc(c.rules, func(rule string) bool { return slices.Contains(rules, rule) })
		if c.holds == yes && c.source != nil && !given {
			h.fail("lost objection", c.kind, c.source, "\n", result)
		}
	}
	for _, reason := range d.Reasons {
		if !slices.ContainsFunc(causes, func(c cause) bool { return slices.Contains(c.rules, reason.Rule) }) {
			h.fail("unexplained hold", reason.Rule, reason.Message, "\nthe model knows of", causes)
		}
		if strings.HasPrefix(reason.Next, "seconder review") && !d.ReviewOwed && len(h.all(reading)) == 0 {
			h.fail("dead end", reason.Rule+" sends to a review that is not owed", result)
		}
	}
	return d
}

func (h *history) mustAdmit(causes []cause, admitted world.Result) {
	for _, c := range causes {
		if c.holds == yes {
			h.fail("wrong admission", c.kind, c, "\n", admitted)
		}
	}
}

func (h *history) countDecision(causes []cause) {
	var sure, open []string
	for _, c := range causes {
		if c.holds == yes {
			sure = append(sure, c.kind)
		} else {
			open = append(open, c.kind)
		}
	}
	sure, open = union(sure, nil), union(open, nil)
	h.counts.add("decisions")
	switch {
	case len(sure) > 0:
		h.counts.add("must hold", sure...)
	case len(open) > 0:
		h.counts.add("either", open...)
		h.remark(" (either: %s)", strings.Join(open, ", "))
	default:
		h.counts.add("must admit")
	}
}

// meet remembers what a candidate's id stands for.
func (h *history) meet(candidate string, w *work) {
	if candidate != "" && h.candidates[candidate] == nil {
		h.candidates[candidate] = w
	}
}

// follow runs the next command of one of the hold's reasons, or of the one with a rule. It must run, and must get past that reason.
func (h *history) follow(rule string) {
	if len(h.last.Reasons) == 0 {
		return
	}
	reason := pick(h, h.last.Reasons...)
	if i := slices.Index(h.last.Rules(), rule); i >= 0 {
		reason = h.last.Reasons[i]
	}
	h.remark(" (%s: %s)", reason.Rule, reason.Next)
	words := strings.Fields(strings.ReplaceAll(reason.Next, "REASON", "checked"))
	if len(words) < 2 || words[0] != "seconder" {
		h.fail("dead end", reason.Rule+" names no command", reason.Next)
	}
	verb, args := words[1], words[1:]
	h.counts.add("followed", verb)
	var result world.Result
	switch verb {
	case "review":
		calls := h.callsMade()
		result = h.ask(h.snapshot(), "approve", "seconder", args...).Exits(0, 3)
		if h.seated || h.callsMade() > calls {
			return
		}
	case "show", "status":
		h.actors[h.now.caller].Run("seconder", args...).Exits(0, 3)
		return
	case "policy":
		h.actors[h.now.caller].Run("seconder", args...).Exits(0, 1).Says(policyFile)
		return
	case "dispose":
		result = h.disposeOf("person", args)
	default:
		result = h.runAct("person", args)
	}
	if result.Code == 1 {
		h.fail("dead end", reason.Rule+" sends to a "+verb+" that is refused", result)
	}
	h.status()
	if slices.Contains(h.last.Reasons, reason) {
		h.fail("dead end", reason.Rule+" outlasts its "+verb, result)
	}
}
