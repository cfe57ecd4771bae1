package council

import (
	"fmt"
	"math"
	"strings"

	"seconder/internal/council/outbound"
)

// ceo holds a lane that has no objective.
func ceo(l lane) Stance {
	if l.objective == "" {
		return Stance{Role: "ceo", Vote: Escalate, Rule: "CEO-NO-OBJECTIVE",
			Reason: fmt.Sprintf("lane %s has no objective; say in work.objective what it is to achieve", quote(l.Lane))}
	}
	return Stance{Role: "ceo", Vote: Keep, Rule: "CEO-OBJECTIVE", Reason: "the lane has an objective"}
}

// reviewer returns the stance on each lane that is to be dispatched, at its place in the plan.
func reviewer(lanes []lane) []Stance {
	order := peerOrder(lanes)
	numbers := numbering{}
	objectives := make([]objective, len(order))
	for n, i := range order {
		objectives[n] = numbers.read(lanes[i].objective)
	}
	earlier := newPeers(objectives)
	named := issueIndex{}
	stances := make([]Stance, len(lanes))
	anyPeer := false
	for n, i := range order {
		l := lanes[i]
		longEnough := objectives[n].length() >= shortestCompared
		var issues []issue
		for _, text := range l.wording() {
			issues = append(issues, issuesIn(text)...)
		}
		if l.Mode == Dispatch {
			m := earlier.find(n)
			shared, peer, sharesOne := named.find(issues)
			switch {
			case m.likeness != distinct:
				stances[i] = repeats(l, lanes[order[m.peer]], m)
			case sharesOne:
				stances[i] = sharesIssue(shared, lanes[peer])
			default:
				stances[i] = unrepeated(longEnough, anyPeer)
			}
		}
		named.add(i, issues)
		anyPeer = anyPeer || longEnough
	}
	return stances
}

// peerOrder returns the indexes of the lanes that are already handed out, and then of those to be dispatched.
// A lane's peers are the lanes before it in this order.
func peerOrder(lanes []lane) []int {
	var handedOut, judged []int
	for i, l := range lanes {
		if l.Mode == Dispatch {
			judged = append(judged, i)
		} else {
			handedOut = append(handedOut, i)
		}
	}
	return append(handedOut, judged...)
}

func repeats(l, peer lane, m match) Stance {
	s := Stance{Role: "reviewer", Vote: Escalate, Rule: "REVIEWER-NEAR-DUPLICATE", Peer: peer.Lane}
	relation, cure := "", "say in the objective what sets this lane apart, or drop it"
	switch m.likeness {
	case same:
		s.Vote, s.Rule = Cut, "REVIEWER-DUPLICATE"
		relation, cure = "repeats", "give this lane other work, or drop it"
	case contains:
		relation = "contains"
	case contained:
		relation = "is contained in"
	default:
		s.Score = math.Round(m.score*1000) / 1000
		relation = fmt.Sprintf("is %.0f%% like", math.Floor(s.Score*100))
	}
	s.Reason = fmt.Sprintf("%s %s %s of lane %s; %s", quote(l.objective), relation, quote(peer.objective), quote(peer.Lane), cure)
	return s
}

func sharesIssue(i issue, peer lane) Stance {
	const cure = "name it only in the lane that resolves it, or make them one lane"
	return Stance{Role: "reviewer", Vote: Escalate, Rule: "REVIEWER-NEAR-DUPLICATE", Peer: peer.Lane, Issue: i.words,
		Reason: fmt.Sprintf("%s is an issue that lane %s names too; %s", quote(i.words), quote(peer.Lane), cure)}
}

func unrepeated(longEnough, anyPeer bool) Stance {
	s := Stance{Role: "reviewer", Vote: Keep, Rule: "REVIEWER-DISTINCT", Reason: "no peer has a like objective"}
	switch {
	case !longEnough:
		s.Rule = "REVIEWER-NO-OBJECTIVE"
		s.Reason = "there is no objective that is long enough to compare"
	case !anyPeer:
		s.Rule = "REVIEWER-NO-PEERS"
		s.Reason = "no peer has an objective"
	}
	return s
}

// qa says what defines done for a lane. It never holds one.
func qa(l lane) Stance {
	rule, lead, done := "QA-CRITERIA", "done is defined by the criteria: ", l.criteria
	if len(done) == 0 {
		rule, lead, done = "QA-EVIDENCE", "with no criteria, done is defined by the evidence: ", l.evidence
	}
	const shown = 3
	var quoted []string
	for _, text := range done[:min(len(done), shown)] {
		quoted = append(quoted, quote(text))
	}
	if len(done) > shown {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(done)-shown))
	}
	return Stance{Role: "qa", Vote: Keep, Rule: rule, Reason: lead + strings.Join(quoted, ", ")}
}

// cso holds a lane once for each kind of outbound work that its wording asks for and its packet does not declare.
func cso(l lane) []Stance {
	type ask struct{ words, field string }
	asks := map[outbound.Category]ask{}
	for i, text := range l.wording() {
		field := "a criterion"
		if i == 0 {
			field = "the objective"
		}
		for _, m := range outbound.Find(text) {
			if _, known := asks[m.Category]; !known {
				asks[m.Category] = ask{m.Words, field}
			}
		}
	}
	var stances []Stance
	var declared []string
	for _, c := range outbound.Categories() {
		a, asked := asks[c]
		if !asked {
			continue
		}
		if l.declares(c) {
			declared = append(declared, string(c))
			continue
		}
		action, declaration := l.declaration(c)
		reason := fmt.Sprintf("%s in %s asks to %s; reword it, or if the user allows that, %s",
			quote(a.words), a.field, action, declaration)
		rule := "CSO-OUTBOUND-" + string(c)
		stances = append(stances, Stance{Role: "cso", Vote: Escalate, Rule: rule, Category: c, Reason: reason})
	}
	switch {
	case stances != nil:
		return stances
	case declared != nil:
		reason := "the packet declares what it asks for: " + strings.Join(declared, ", ")
		return []Stance{{Role: "cso", Vote: Keep, Rule: "CSO-DECLARED", Reason: reason}}
	}
	return []Stance{{Role: "cso", Vote: Keep, Rule: "CSO-NONE", Reason: "no outbound wording was found"}}
}

// declaration says what a category does, and all that a valid packet needs in order to declare it.
func (l lane) declaration(c outbound.Category) (action, how string) {
	switch c {
	case "merge":
		return "merge", "set authority.push and authority.merge to true, and authority.mergeTarget to " + quote(l.branch)
	case "push":
		return "push", "set authority.push to true"
	case "pr":
		return "open a pull request", "set authority.push and authority.openPr to true"
	}
	return string(c), fmt.Sprintf("add %q to authority.outbound", c)
}
