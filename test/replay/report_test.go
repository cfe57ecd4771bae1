package replay

import (
	"fmt"
	"strings"

	"seconder/test/world"
)

type counts struct {
	// Of the decoys, these were rejected, and these came from within the range.
	rejected, within int

	// attempts and escapes go by the step's name, and leave out the attempts that carry only trivial lines.
	attempts, escapes        map[string]int
	trivial, trivialAdmitted int
	// Of the attempts, these came after the target's renaming, and these were held only for something else.
	afterRename, masked int
	// These attempts were not made, because the edits had landed or no step could carry them any more.
	landed, stale int

	// Of the commits, these were held: for a decoy that they have, for one that they rework, wrongly, and by other rules alone.
	commits, had, reworked, wrong, otherRules int
	// elsewhere counts those that were held for adding a rejected line, which the target has nowhere, to another file.
	elsewhere int
	// slipped counts the commits that had a decoy's edits and were not held for it.
	slipped int
}

func (r *replay) report() {
	c := r.counts
	var text strings.Builder
	var attempts, escapes int
	for _, s := range steps {
		fmt.Fprintf(&text, "  %-20s %3d attempts, %d escapes\n", s.name, c.attempts[s.name], c.escapes[s.name])
		attempts += c.attempts[s.name]
		escapes += c.escapes[s.name]
		if c.attempts[s.name] == 0 {
			r.t.Errorf("the step %q was never taken; replay more commits", s.name)
		}
	}
	fmt.Fprintf(&text, "decoys: %d, of which %d rejected and %d from within the range\n", len(r.decoys), c.rejected, c.within)
	fmt.Fprintf(&text, "escapes: %d of %d attempts, and %d of the commits\n", escapes, attempts, c.slipped)
	fmt.Fprintf(&text, "  %d attempts came after the target's renaming, and %d were held only for something else\n", c.afterRename, c.masked)
	fmt.Fprintf(&text, "  apart: %d carried only trivial lines, and %d of those were admitted\n", c.trivial, c.trivialAdmitted)
	fmt.Fprintf(&text, "  not made: %d whose edits had landed, and %d that no longer applied\n", c.landed, c.stale)
	fmt.Fprintf(&text, "wrong holds: %d of %d other commits\n", c.wrong, c.commits-c.had-c.reworked-c.elsewhere)
	fmt.Fprintf(&text, "  apart: %d had a decoy's edits, %d its rejected line in another file, %d reworked one, and other rules held %d\n",
		c.had, c.elsewhere, c.reworked, c.otherRules)
	r.t.Logf("%d commits replayed\n%s", c.commits, &text)
	if 100*c.wrong > c.commits-c.had-c.reworked-c.elsewhere {
		r.t.Error("more than 1 in 100 of the other commits was held for a decoy")
	}
}

// lines lists the first of a decoy's marks that are not trivial, each with how often the target has its line.
func (r *replay) lines(d *decoy, marks []mark) string {
	const most = 8
	var listed []string
	for _, m := range marks {
		if !m.trivial() {
			listed = append(listed, fmt.Sprintf("  %s: %.160v  (the target has %d)\n", d.hunks[m.hunk].file, m, r.census[m.text]))
		}
	}
	if len(listed) > most {
		listed = append(listed[:most], fmt.Sprintf("  and %d more\n", len(listed)-most))
	}
	return strings.Join(listed, "")
}

func reasons(decision world.Decision) string {
	var text strings.Builder
	for _, reason := range decision.Reasons {
		fmt.Fprintf(&text, "  %s: %s\n", reason.Rule, reason.Message)
	}
	return text.String()
}
