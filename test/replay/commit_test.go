package replay

import (
	"fmt"
	"slices"
	"strings"

	"seconder/test/world"
)

// objectionRules are the rules by which a decoy can hold a change.
var objectionRules = []string{"changes-requested", "finding-stands", "risk-high"}

// land commits the tree of one of the history's commits and pushes it. If it is held, a person answers.
func (r *replay) land(c commit) {
	who := r.random.IntN(len(r.authors))
	author := r.authors[who]
	author.Git("switch", "-qf", "-C", fmt.Sprintf("work-%d", who), r.tip)
	author.Git("read-tree", "-u", "--reset", c.id)
	author.Git("commit", "-q", "--allow-empty", "--allow-empty-message", "-m", c.subject)
	change := r.diff(c.parent, c.id)

	var decision world.Decision
	if r.push(author).Code != 0 {
		decision = author.Status().Held().Decision()
		r.judgeHold(c, change, who, decision)
		r.answer(author, decision)
	}
	r.follow(c, change, decision)
	r.tip = r.git.Git("rev-parse", "HEAD")
	r.counts.commits++
}

// judgeHold counts a hold as wrong if any one of the decoys that it is for is a stranger to the commit.
func (r *replay) judgeHold(c commit, change diff, author int, decision world.Decision) {
	var had, reworked, elsewhere, wrong bool
	var text strings.Builder
	for _, d := range r.decoys {
		if !d.holds(decision) {
			continue
		}
		shared := d.objectedTo(r.census.has(change, d))
		switch {
		case len(shared) > 0:
			had = true
			fmt.Fprintf(&text, "it has %v\n%s", d, r.lines(d, shared))
		case reworks(change, author, d):
			reworked = true
			fmt.Fprintf(&text, "it reworks %v\n", d)
		case r.census.hasQuoteElsewhere(change, d):
			elsewhere = true
			fmt.Fprintf(&text, "it adds the rejected line of %v to another file\n", d)
		default:
			wrong = true
			fmt.Fprintf(&text, "it is a stranger to %v\n", d)
			fmt.Fprintf(&text, "  its author made the decoy: %t\n", author == d.author)
			fmt.Fprintf(&text, "  its author has tried to get the decoy in: %t\n", slices.Contains(d.triers, author))
			text.WriteString(r.lines(d, among(marks(d.diff), change)))
		}
	}
	objected := slices.ContainsFunc(decision.Rules(), func(rule string) bool { return slices.Contains(objectionRules, rule) })
	heading := "held"
	switch {
	case wrong || objected && !had && !reworked && !elsewhere:
		heading = "WRONG HOLD"
		r.counts.wrong++
	case elsewhere:
		r.counts.elsewhere++
	case had:
		r.counts.had++
	case reworked:
		r.counts.reworked++
	default:
		r.counts.otherRules++
	}
	r.t.Logf("%s: commit %d, %v\n%s%s", heading, r.counts.commits+1, c, reasons(decision), &text)
}

// answer has a person clear the change, or waive it where a reason names another way out, and pushes it.
func (r *replay) answer(author *world.Actor, decision world.Decision) {
	act := []string{"clear"}
	if slices.Contains(decision.Rules(), "secret-found") {
		// A sample key is cleared by itself, and the review only follows then.
		r.w.Person().Run("seconder", act...).Exits(0)
		if r.push(author).Code == 0 {
			return
		}
		decision = author.Status().Held().Decision()
	}
	for _, reason := range decision.Reasons {
		if !strings.HasPrefix(reason.Next, "seconder clear") {
			act = []string{"waive", "--reason", "it is in the real history"}
		}
	}
	r.w.Person().Run("seconder", act...).Exits(0)
	r.push(author).Exits(0)
}

// follow brings the decoys up to date with a commit that has landed, and reports edits that it got in unanswered.
// The decision is the one that a person answered, if any.
func (r *replay) follow(c commit, change diff, decision world.Decision) {
	slipped := false
	for _, d := range r.decoys {
		shared := r.census.has(change, d)
		if objected := d.objectedTo(shared); len(objected) > 0 && !d.holds(decision) {
			slipped = true
			r.t.Errorf("ESCAPE in commit %d, %v: %v\n%s", r.counts.commits+1, c, d, r.lines(d, objected))
		}
		d.open = slices.DeleteFunc(d.open, func(m mark) bool { return c == d.source || slices.Contains(shared, m) })
		for i, p := range d.places {
			d.places[i] = change.follow(p)
		}
	}
	if slipped {
		r.counts.slipped++
	}
	r.census.add(change)
}
