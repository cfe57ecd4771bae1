package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"seconder/internal/clone/doctor"
	"seconder/internal/ui/view"
)

func (a *app) doctorCommand() *cobra.Command {
	var live bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Name each thing that keeps the gate from working, and its cure",
		Long: "Checks git, the hooks, the ledger, the target, the policy and the reviewers, and exits 1 if any has\n" +
			"a problem. It repairs nothing and records nothing. Without --live it calls only a team server.",
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			report, err := doctor.Run(cmd.Context(), doctor.Options{Dir: a.dir, Live: live, Found: a.printCheck,
				Asking: func(name string) { a.talk.Line("seconder: %s is reviewing a one-line sample", name) }})
			if err != nil {
				return err
			}
			if report.Problems > 0 {
				a.exit = exitRefused
			}
			return a.print(report, func() {
				a.out.Line("")
				switch {
				case report.Problems > 0:
					a.out.Line("%s", a.out.Paint(view.Bad, view.Count(report.Problems, "problem")+"."))
				case live:
					a.out.Line("%s", a.out.Paint(view.Good, "No problem found."))
				default:
					a.out.Line("%s To try each reviewer's login too: seconder doctor --live",
						a.out.Paint(view.Good, "No problem found."))
				}
			})
		},
	}
	cmd.Flags().BoolVar(&live, "live", false,
		"also have each reviewer review a one-line sample, which costs one model call each, and send a test page on each channel")
	return cmd
}

func (a *app) printCheck(c doctor.Check) {
	if a.json {
		return
	}
	margin := a.out.Paint(checkTone(c.Status), fmt.Sprintf("%-7s", c.Status))
	text := fmt.Sprintf("%s: %s", a.out.Paint(view.Strong, c.Name), view.Inline(c.What))
	for _, line := range view.Wrap(text, a.room(8)) {
		a.out.Line("%s %s", margin, view.Painted(line))
		margin = "       "
	}
	if c.Cure != "" {
		a.out.Line("        cure: %s", c.Cure)
	}
}

func checkTone(status doctor.Status) view.Tone {
	switch status {
	case doctor.OK:
		return view.Good
	case doctor.Note:
		return view.Warning
	case doctor.Problem:
		return view.Bad
	default:
		return view.Plain
	}
}

// room returns how many columns a terminal has left after an indent and the printer's margin, or 0 for a pipe.
func (a *app) room(indent int) int {
	if !a.out.Terminal() {
		return 0
	}
	return max(a.out.Width()-indent-2, 20)
}
