package view

import (
	"cmp"

	"seconder/internal/work/drive"
)

// Pulls prints where each pull request stands, and what the drive did or would do.
func (p *Printer) Pulls(outcomes []drive.Outcome, dryRun bool) {
	if len(outcomes) == 0 {
		p.Line("No pull request is open.")
	}
	for _, o := range outcomes {
		tone := cmp.Or(map[string]Tone{"merged": Good, "approved": Good, "held": Bad, "draft": Faint, "ungated": Faint, "duplicate": Faint}[o.State], Warning)
		p.Line("#%d %s: %s", o.Number, p.Paint(tone, o.State), Clip(o.Title, 200))
		for _, r := range o.Reasons {
			p.Reason(r)
		}
		for _, action := range o.Actions {
			p.Line("  %s: %s", map[bool]string{true: "would", false: "done"}[dryRun], action)
		}
		if o.Error != "" {
			p.Line("  %s: %s", p.Paint(Bad, "failed"), o.Error)
		}
	}
}
