package view

import (
	"strings"

	"seconder/internal/council"
)

// Council prints the result for a plan: its errors, or else the lanes that did not pass and what to do next.
func (p *Printer) Council(r council.Result) {
	if !r.OK {
		p.Line("%s: the plan was not judged", p.Paint(Bad, "invalid"))
		for _, problem := range r.Errors {
			p.Line("  %s", problem)
		}
		return
	}
	for _, warning := range r.Warnings {
		p.Line("%s: %s", p.Paint(Warning, "warning"), warning)
	}
	c := r.Council
	if c == nil {
		if r.Lanes != nil {
			p.Line("%s: %s, not judged", p.Paint(Good, "valid"), Count(*r.Lanes, "lane"))
		} else {
			p.Line("%s: lane %s in mode %s, not judged", p.Paint(Good, "valid"), r.Resolved.Lane, r.Resolved.Mode)
		}
		return
	}
	p.Line("council, rules v%d: pass=%d hold=%d reject=%d not-evaluated=%d",
		c.RulesVersion, len(c.Pass), len(c.Hold), len(c.Reject), len(c.NotEvaluated))
	for _, v := range c.Verdicts {
		tone := Warning
		if v.Decision == council.Reject {
			tone = Bad
		}
		for _, s := range v.Objections() {
			p.Line("  %s %s: %s (%s) %s", p.Paint(tone, strings.ToUpper(string(v.Decision))), v.Lane, s.Rule, s.Role, s.Reason)
		}
	}
	p.Line("%s", c.Next)
}
