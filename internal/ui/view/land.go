package view

import (
	"strings"
	"sync"

	"seconder/internal/clone/land"
	"seconder/internal/core/record"
	"seconder/internal/desk"
)

// Landing prints the decision on a landing, the end of a failing check's output, and what was pushed.
func (p *Printer) Landing(r land.Result, code Code) {
	p.Decision(r.Decision, code)
	for _, check := range r.Checks {
		if check.ExitCode == 0 {
			continue
		}
		p.Line("")
		if check.Output == "" {
			p.Line("The check %s printed nothing.", check.Name)
		} else {
			p.Line("The check %s ended with:", check.Name)
			p.Block("  | ", check.Output)
		}
		p.Block("The whole log: ", check.Log)
	}
	target, branches := record.ShortRef(r.Change.Target), strings.Join(r.Branches, ", ")
	switch {
	case r.Landed:
		p.Line("%s: %s on %s, as %.12s", p.Paint(Good, "landed"), branches, target, r.Commit)
	case len(r.Branches) == 0:
		p.Line("nothing to land")
	case r.Admitted:
		p.Line("%s: %s would land on %s; nothing was pushed", p.Paint(Strong, "dry run"), branches, target)
	}
}

// Work shows the steps of a landing among the progress of its reviews. Several goroutines can use it.
type Work struct {
	mutex      sync.Mutex
	wait       *Wait
	assignment string
}

// Work returns a display that must be ended before anything else is printed.
func (p *Printer) Work() *Work { return &Work{wait: p.landingWait()} }

func (p *Printer) landingWait() *Wait {
	return &Wait{printer: p, interrupt: "stops the landing, not the review"}
}

// Say prints a step.
func (w *Work) Say(text string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.wait.End()
	w.wait.printer.Line("seconder: %s", text)
}

// Watch shows who is reviewing.
func (w *Work) Watch(progress desk.Progress) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if progress.Done || w.assignment != progress.Assignment.ID {
		w.wait.End()
	}
	if w.assignment != progress.Assignment.ID {
		w.wait = w.wait.printer.landingWait()
		w.assignment = progress.Assignment.ID
	}
	w.wait.Watch(progress)
}

// End clears the line.
func (w *Work) End() { w.wait.End() }
