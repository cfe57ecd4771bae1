package view

import (
	"fmt"
	"time"

	"github.com/charmbracelet/x/ansi"

	"seconder/internal/core/gate"
	"seconder/internal/desk"
)

// Wait shows who is reviewing: in a terminal on one line that counts the time, elsewhere once for each reviewer.
type Wait struct {
	printer  *Printer
	claim    string
	failures int
	drawn    bool
	// interrupt says what Ctrl-C does.
	interrupt string
}

// Wait returns a display that must be ended before anything else is printed.
func (p *Printer) Wait() *Wait { return &Wait{printer: p, interrupt: "stops only the wait"} }

// Watch updates the display.
func (w *Wait) Watch(progress desk.Progress) {
	// When nobody answered, the decision gives the failures. After an answer it does not.
	if progress.Claim == nil || (progress.Done && progress.Answered < progress.Claim.Parts) {
		return
	}
	for ; w.failures < len(progress.Failures); w.failures++ {
		w.End()
		w.printer.Line("seconder: no verdict: %s", Clip(gate.Failure(progress.Failures[w.failures]), 600))
	}
	if progress.Done {
		return
	}
	claim := progress.Claim
	text := fmt.Sprintf("seconder: %s is reviewing %s", claim.Reviewer, progress.Assignment.Candidate)
	if claim.Queued {
		text = fmt.Sprintf("seconder: %s is queued for %s", progress.Assignment.Candidate, claim.Reviewer)
	}
	if !w.printer.Terminal() {
		if w.claim != claim.ID {
			w.printer.Line("%s", text)
		}
		w.claim = claim.ID
		return
	}
	if claim.Parts > 1 {
		text += fmt.Sprintf(", part %d of %d", min(progress.Answered+1, claim.Parts), claim.Parts)
	}
	text += fmt.Sprintf(", %s (Ctrl-C %s)", time.Since(claim.At).Truncate(time.Second), w.interrupt)
	fmt.Fprint(w.printer.screen, "\r"+ansi.Truncate(Inline(text), w.printer.width-1, "")+ansi.EraseLineRight)
	w.drawn = true
}

// End clears the line.
func (w *Wait) End() {
	if w.drawn {
		fmt.Fprint(w.printer.screen, "\r"+ansi.EraseLineRight)
	}
	w.drawn = false
}
