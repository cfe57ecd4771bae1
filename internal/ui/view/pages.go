package view

import (
	"seconder/internal/core/record"
	"seconder/internal/desk/pager"
	"seconder/internal/desk/report"
)

// Tended prints what a worker has done. If that is nothing it prints nothing, since cron mails any output.
func (p *Printer) Tended(attempts []pager.Attempt, restarted []string) {
	for _, id := range restarted {
		p.Line("%s restarted its review", p.Paint(Strong, id))
	}
	for _, a := range attempts {
		id := p.Paint(Strong, a.Candidate)
		switch a.State {
		case record.Sent:
			p.Line("%s paged %s by %s", id, a.Person, a.Channel)
		case record.Dropped:
			p.Line("%s needs %s no more, so the page by %s is dropped", id, a.Person, a.Channel)
		default:
			p.Line("%s could not page %s by %s: %s; the next try is due at %s", id, a.Person, a.Channel, a.Error, Clock(a.Retry))
		}
	}
}

func (p *Printer) failedPages(failed []report.FailedPage) {
	for _, f := range failed {
		p.Line("  %s %s by %s, in %s: %s",
			p.Paint(Warning, "could not page"), f.Person, f.Channel, Count(f.Attempts, "attempt"), f.Error)
		p.Line("    the next is due at %s; see seconder doctor", Clock(f.Retry))
	}
}
