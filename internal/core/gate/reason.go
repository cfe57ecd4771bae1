package gate

import "time"

// Reason is one rule that holds the change, with who must act and what they do next.
type Reason struct {
	Rule    Rule   `json:"rule"`
	Message string `json:"message"`
	Needs   Needs  `json:"needs"`
	// Step is for programs. It is empty where no command of seconder's helps.
	Step Step `json:"step,omitzero"`
	// Next is for readers. A door may put it in its own words, and no code parses it.
	Next string `json:"next"`
	// Commit names the commit that is held, where gate.commit has each judged by itself.
	Commit string `json:"commit,omitempty"`
	// PageAt is set when nobody is to be paged for this before a time.
	PageAt time.Time `json:"page_at,omitzero"`
	// Tool is the MCP call that takes the step, where there is one.
	Tool string `json:"tool,omitempty"`
}

// Step is the command that moves a held change on.
type Step struct {
	Verb Verb `json:"verb"`
	// On is the id of the candidate or the finding. It is empty for a change that was never submitted.
	On string `json:"on,omitempty"`
	// Rewrite is set for the waiver of a push that drops commits.
	Rewrite bool `json:"rewrite,omitempty"`
}

// Verb is the name of a command.
type Verb string

// The commands that a reason can name.
const (
	DoReview      Verb = "review"
	DoShow        Verb = "show"
	DoClear       Verb = "clear"
	DoWaive       Verb = "waive"
	DoRelease     Verb = "release"
	DoDispose     Verb = "dispose"
	DoLand        Verb = "land"
	DoCheckPolicy Verb = "policy check"
)

// Command spells the step for a terminal. program is how seconder is run there.
func (s Step) Command(program string) string {
	line := program + " " + string(s.Verb)
	if s.On != "" {
		line += " " + s.On
	}
	if s.Rewrite {
		line += " --rewrite"
	}
	switch s.Verb {
	case DoWaive:
		return line + " --reason REASON"
	case DoDispose:
		return line + " --wrong REASON"
	}
	return line
}

// Redirect gives the reason another step.
func (r *Reason) Redirect(step Step) {
	r.Step, r.Next = step, step.Command("seconder")
}

// reasonFor returns a reason whose way out is a command.
func reasonFor(rule Rule, message string, step Step) Reason {
	reason := Reason{Rule: rule, Message: message, Needs: rule.row().Needs}
	reason.Redirect(step)
	return reason
}

// reasonWithAdvice returns a reason whose way out is something other than a command of seconder's.
func reasonWithAdvice(rule Rule, message, advice string) Reason {
	return Reason{Rule: rule, Message: message, Needs: rule.row().Needs, Next: advice}
}
