package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"seconder/internal/core/record"
)

// Round is one reviewer's turn on one version of a commit, with all of its parts.
type Round struct {
	At        time.Time      `json:"at"`
	Candidate string         `json:"candidate"`
	Tree      string         `json:"tree"`
	Reviewer  string         `json:"reviewer"`
	Outcome   record.Outcome `json:"outcome"`
	// Cause says why the round gave no verdict.
	Cause string `json:"cause,omitempty"`
	// Findings are ids.
	Findings []string `json:"findings"`
}

// rounds returns the rounds on a staged change, without those on the thread's other commits.
func (j *judge) rounds() (rounds []Round) {
	at := map[string]int{}
	for _, a := range j.answers {
		c := j.candidates[a.Candidate]
		if c == nil || !j.isOwn(c.Thread) || (c.BaseTree != j.Change.BaseTree && !j.same[c.ID]) {
			continue
		}
		key := cmp.Or(a.Round, a.ID)
		if _, begun := at[key]; !begun {
			at[key] = len(rounds)
			rounds = append(rounds, Round{At: a.At, Candidate: c.ID, Tree: c.Tree, Reviewer: a.Reviewer, Outcome: record.Approve, Findings: []string{}})
		}
		r := &rounds[at[key]]
		if r.Outcome == record.Approve || a.Outcome == record.Changes {
			r.Outcome, r.Cause = a.Outcome, a.Cause
		}
		for _, f := range a.Findings {
			r.Findings = append(r.Findings, f.ID)
		}
	}
	return rounds
}

// Trailer returns the line that an admitted commit carries, or "" where nothing was judged.
func (d Decision) Trailer() string {
	if d.State != Approved && d.State != Waived && d.State != Paused {
		return ""
	}
	var names, counts, raised []string
	for _, r := range d.Rounds {
		if r.Outcome.IsVerdict() {
			counts = append(counts, fmt.Sprint(len(r.Findings)))
			raised = append(raised, r.Findings...)
			if name := word(r.Reviewer); !slices.Contains(names, name) && len(names) < 5 {
				names = append(names, name)
			}
		}
	}
	line := fmt.Sprintf("%s %d", record.TrailerKey, len(counts))
	if len(counts) > 0 {
		line += fmt.Sprintf(" by %s; findings per round %s", strings.Join(names, ", "), strings.Join(counts, ", "))
	}
	line += d.disposals(raised)
	switch d.State {
	case Waived:
		return line + "; waived"
	case Paused:
		return line + "; admitted by a pause"
	}
	return line
}

// disposals counts a finding that came up in several rounds once.
func (d Decision) disposals(raised []string) (text string) {
	defects, wrong := map[string]bool{}, map[string]bool{}
	for _, f := range d.Findings {
		switch {
		case f.State != record.Disposed || !slices.Contains(raised, f.ID):
		case f.Disposal.Defect != "":
			defects[f.Disposal.ID] = true
		default:
			wrong[f.Disposal.ID] = true
		}
	}
	if len(defects) == 1 {
		text = "; 1 recorded as a defect"
	} else if len(defects) > 1 {
		text = fmt.Sprintf("; %d recorded as defects", len(defects))
	}
	if len(wrong) > 0 {
		text += fmt.Sprintf("; %d called wrong", len(wrong))
	}
	return text
}

// word makes a reviewer's name fit for a commit message.
func word(name string) string {
	letters := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || r == '.' || r == '_' {
			return r
		}
		return '-'
	}, cmp.Or(name, "unnamed")))
	return string(letters[:min(len(letters), 40)])
}
