package view

import (
	"seconder/internal/core/gate"
	"seconder/internal/core/record"
	"seconder/internal/desk/report"
)

// Past prints a candidate on which no decision is made.
func (p *Printer) Past(past report.Past) {
	state := record.FindingState("imported")
	if past.ObjectsGone {
		state = "recorded"
	}
	p.forgotten(past.Candidate, past.Forgotten)
	if past.ObjectsGone && past.Forgotten == nil {
		p.Line("%s the git objects of %s are no longer in this clone, so no decision can be worked out",
			p.Paint(Warning, "gone:"), past.Candidate)
		p.Line("  The target was rewritten since, or the gate's store was deleted. Its record is whole: seconder evidence %s",
			past.Candidate)
	}
	if !past.ObjectsGone {
		p.Line("%s %s is history, and admits nothing here", p.Paint(Warning, "imported:"), past.Candidate)
		p.Line("  %s imported it at %s. All below is as the file had it, and was not checked.",
			past.ImportedBy, Clock(past.ImportedAt))
	}
	p.Line("  For a decision, check the change out and run: seconder review")
	p.textSection("Message", past.Message)
	p.section("Events")
	p.Log(past.Events)
	for _, f := range past.Findings {
		p.finding(gate.Decision{}, record.FindingStatus{Finding: f, State: state}, nil, 8000)
	}
	if past.Patch != "" {
		p.words(past.Patch, past.Versions, past.Runs)
	}
}
