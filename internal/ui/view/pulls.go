package view

import (
	"seconder/internal/work/drive"
)

func pullTone(state string) Tone {
	switch state {
	case "merged", "approved":
		return Good
	case "held":
		return Bad
	case "draft", "ungated", "duplicate":
		return Faint
	default:
		return Warning
	}
}

// Pulls prints where each pull request stands, and what the drive did or would do.
func (p *Printer) Pulls(outcomes []drive.Outcome, dryRun bool) {
	if len(outcomes) == 0 {
		p.Line("No pull request is open.")
	}
	verb := "done"
	if dryRun {
		verb = "would"
	}
	for _, o := range outcomes {
		p.Line("#%d %s: %s", o.Number, p.Paint(pullTone(o.State), o.State), Clip(o.Title, 200))
		for _, r := range o.Reasons {
			p.Reason(r)
		}
		for _, action := range o.Actions {
			p.Line("  %s: %s", verb, action)
		}
		if o.Error != "" {
			p.Line("  %s: %s", p.Paint(Bad, "failed"), o.Error)
		}
	}
}
