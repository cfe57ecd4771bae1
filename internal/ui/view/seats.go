package view

import (
	"cmp"
	"strings"

	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/report"
)

// Seats prints one line for each seat.
func (p *Printer) Seats(seats []report.Seat) {
	if len(seats) == 0 {
		p.Line("No seat has joined. In the agent that will review, run: seconder seat join --role reviewer")
	}
	for _, s := range seats {
		state, facts := p.Paint(Faint, "gone"), []string{s.Who}
		if s.Live {
			state = p.Paint(Good, "live")
		}
		for _, role := range s.Roles {
			facts = append(facts, "role:"+role)
		}
		if s.Name != "" {
			facts = append(facts, "seat:"+s.Name)
		}
		if s.Live && !s.Until.IsZero() {
			facts = append(facts, "lease until "+Clock(s.Until))
		}
		if s.You {
			facts = append(facts, "you")
		}
		p.Line("%s  %s  %s", p.Paint(Strong, s.ID), state, strings.Join(facts, ", "))
	}
}

// Recorded prints how a verdict was read.
func (p *Printer) Recorded(r desk.Recorded) {
	p.Line("recorded: %s on %s, risk %s", p.Paint(outcomeTone(r.Outcome), string(r.Outcome)), r.Candidate, cmp.Or(r.Risk, "unknown"))
	for _, f := range r.Findings {
		p.Line("  %s %s, in %s: %s", f.Severity, f.ID, cmp.Or(f.File, "the commit message"), Clip(f.Quote, 200))
	}
	if r.Risk == "" && r.Outcome != record.Changes {
		p.Line(`note: the reply gave no readable risk, so a person must look; next time add a line "Risk: low|med|high, why"`)
	}
	if len(r.OpenFindings) > 0 && r.Outcome == record.Approve {
		p.Line(`note: %s still holds the change; if it is fixed, answer again in JSON with "settled": [{"finding": ID, `+
			`"how": TEXT}]`, strings.Join(r.OpenFindings, ", "))
	}
	if r.SupersededBy != "" {
		p.Line("note: the author has submitted %s since; this verdict stays with %s", r.SupersededBy, r.Candidate)
	}
}

// packet prints what a standing reviewer is handed.
func (p *Printer) packet(item report.Item) {
	p.Line("  patch id: %s", item.PatchID)
	p.Line("  commits: %.12s..%.12s for %s", item.Base, item.Head, record.ShortRef(item.Target))
	p.Line("  files: %s", Clip(strings.Join(item.Files, ", "), 2000))
	p.packetText("the author's summary", item.Summary)
	p.packetText("the author's evidence", item.Evidence)
	p.packetText("added and then removed", item.Transient)
	for _, f := range item.Findings[:min(len(item.Findings), shownFindings)] {
		p.Line("  earlier finding %s (%s, %s): %s", f.ID, f.Severity, f.State, Clip(f.Problem, 400))
	}
	p.Line("  read: %s", p.Paint(Strong, item.Next[0]))
	p.Line("  answer: %s", p.Paint(Strong, item.Next[1]))
}

// packetText prints a named text, unless it is blank.
func (p *Printer) packetText(name, text string) {
	text = strings.TrimSpace(text)
	if text != "" {
		p.Line("  %s:", name)
		p.Block("    | ", Clip(text, 4000))
	}
}
