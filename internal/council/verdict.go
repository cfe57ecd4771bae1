package council

import (
	"slices"
	"strings"

	"seconder/internal/council/outbound"
)

// Decision is what the council says of a lane.
type Decision string

// The decisions.
const (
	Pass         Decision = "pass"
	Hold         Decision = "hold"
	Reject       Decision = "reject"
	NotEvaluated Decision = "not-evaluated"
)

// Vote is one role's part in a decision: any cut rejects, and otherwise any escalation holds.
type Vote string

// The votes.
const (
	Keep     Vote = "keep"
	Escalate Vote = "escalate"
	Cut      Vote = "cut"
)

// Council is the judgement of a valid plan. Verdicts and ids are in the plan's order.
type Council struct {
	RulesVersion int       `json:"rulesVersion"`
	Verdicts     []Verdict `json:"verdicts"`
	Pass         []string  `json:"pass"`
	Hold         []string  `json:"hold"`
	Reject       []string  `json:"reject"`
	NotEvaluated []string  `json:"notEvaluated"`
	// Next says what the coordinator should do, and that a pass is never an approval.
	Next string `json:"next"`
}

// Verdict is the judgement of one lane. Only one that is not evaluated has a reason of its own.
type Verdict struct {
	Lane     string   `json:"lane"`
	Decision Decision `json:"decision"`
	Reason   string   `json:"reason,omitempty"`
	Stances  []Stance `json:"stances"`
}

// Stance is what one role says. Unless it keeps the lane, its reason quotes the words and says what to change.
type Stance struct {
	Role     string            `json:"role"`
	Vote     Vote              `json:"stance"`
	Rule     string            `json:"rule"`
	Reason   string            `json:"reason"`
	Peer     string            `json:"peer,omitempty"`
	Score    float64           `json:"score,omitempty"`
	Issue    string            `json:"issue,omitempty"`
	Category outbound.Category `json:"category,omitempty"`
}

// Objections are the stances that do not keep the lane.
func (v Verdict) Objections() []Stance {
	return slices.DeleteFunc(slices.Clone(v.Stances), func(s Stance) bool { return s.Vote == Keep })
}

// convene has each role judge each lane that is yet to be dispatched.
func convene(lanes []lane) *Council {
	c := &Council{RulesVersion: outbound.Version, Verdicts: make([]Verdict, 0, len(lanes)),
		Pass: []string{}, Hold: []string{}, Reject: []string{}, NotEvaluated: []string{}}
	reviews := reviewer(lanes)
	escalated := map[string]bool{}
	for i, l := range lanes {
		if l.Mode != Dispatch {
			c.NotEvaluated = append(c.NotEvaluated, l.Lane)
			reason := "a " + string(l.Mode) + " lane is already handed out, and counts only as a peer"
			c.Verdicts = append(c.Verdicts, Verdict{Lane: l.Lane, Decision: NotEvaluated, Reason: reason, Stances: []Stance{}})
			continue
		}
		v := Verdict{Lane: l.Lane, Stances: append([]Stance{ceo(l), reviews[i], qa(l)}, cso(l)...)}
		objections := v.Objections()
		for _, s := range objections {
			escalated[s.Role] = escalated[s.Role] || s.Vote == Escalate
		}
		switch {
		case slices.ContainsFunc(objections, func(s Stance) bool { return s.Vote == Cut }):
			v.Decision = Reject
			c.Reject = append(c.Reject, l.Lane)
		case len(objections) > 0:
			v.Decision = Hold
			c.Hold = append(c.Hold, l.Lane)
		default:
			v.Decision = Pass
			c.Pass = append(c.Pass, l.Lane)
		}
		c.Verdicts = append(c.Verdicts, v)
	}
	c.Next = nextSteps(len(c.Reject) > 0, escalated)
	return c
}

// nextSteps says what the coordinator should do. escalated has the roles that hold any lane.
func nextSteps(rejected bool, escalated map[string]bool) string {
	var steps []string
	if rejected {
		steps = append(steps, "Rewrite or drop each rejected lane.")
	}
	if escalated["ceo"] || escalated["reviewer"] {
		steps = append(steps, "Sharpen the objectives that the CEO or the Reviewer holds.")
	}
	if escalated["cso"] {
		steps = append(steps, "Ask the user once about all of the CSO's holds, and declare only what they allow.")
	}
	if steps != nil {
		steps = append(steps, "Then check the plan again.")
	}
	steps = append(steps, "A pass is never an approval: it grants no authority, and each change still needs its review.")
	return strings.Join(steps, " ")
}
