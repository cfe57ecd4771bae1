package cli

import (
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"seconder/internal/desk"
	"seconder/internal/sys/caller"
	"seconder/internal/ui/demo"
	"seconder/internal/ui/view"
)

// demoResult is what demo prints as JSON.
type demoResult struct {
	Reviewer string      `json:"reviewer"`
	Steps    []demo.Step `json:"steps"`
}

func (a *app) demoCommand() *cobra.Command {
	var ui bool
	var flags uiFlags
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch the gate work in a scratch repository; needs no key or network",
		Long: "Takes three changes through real git, hooks and ledger in a scratch repository, which it then removes.\n" +
			"Its reviewer is scripted: no model is called, and no repository or setting of yours is read.",
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !ui {
				return a.runDemo(cmd, nil)
			}
			if err := desk.RequirePerson(caller.Current(), "open the page"); err != nil {
				return err
			}
			return a.runDemo(cmd, func(link string) error {
				a.talk.Line("Here is that repository, with two more changes. The link works once. Press Ctrl-C to remove it all.")
				return a.offerLink(link, flags)
			})
		},
	}
	cmd.Flags().BoolVar(&ui, "ui", false, "then open the page on its history, until interrupted; for a person")
	cmd.Flags().BoolVar(&flags.noOpen, "no-open", false, "with --ui, only print the link, and start no browser")
	cmd.AddCommand(&cobra.Command{
		Use: demo.ReviewerCommand, Hidden: true, Args: takes(0, 0),
		// The root refuses every command inside a reviewer, and this one is the reviewer.
		PersistentPreRun: func(*cobra.Command, []string) {},
		RunE:             func(*cobra.Command, []string) error { return demo.Review(a.stdout) },
	})
	return cmd
}

func (a *app) runDemo(cmd *cobra.Command, opened func(link string) error) error {
	// A reader that leaves early, as head does, must not end the demo before it has cleaned up.
	broken := make(chan os.Signal, 1)
	signal.Notify(broken, syscall.SIGPIPE)
	defer signal.Stop(broken)

	options := demo.Options{Told: func(int, demo.Step) {}, Opened: opened}
	if !a.json {
		options.Told = a.printStep
		options.Width = a.room(3)
		a.out.Line("This runs real git, hooks and ledger in a scratch repository.")
		a.out.Line("The reviewer is %s: it has fixed answers, and no model is called.", a.out.Paint(view.Strong, "scripted"))
	}
	steps, err := demo.Run(cmd.Context(), options)
	if err != nil {
		return err
	}
	// With --ui, the result is the link.
	if opened != nil && a.json {
		return nil
	}
	return a.print(demoResult{Reviewer: "scripted", Steps: steps}, func() {
		a.out.Line("")
		a.out.Line("Only the fixed change reached main. The scratch repository is now removed.")
		a.out.Line("To guard a repository of yours, with a real reviewer: %s", a.out.Paint(view.Strong, "seconder init"))
	})
}

func (a *app) printStep(number int, step demo.Step) {
	a.out.Line("")
	a.out.Line("%s", a.out.Paint(view.Strong, fmt.Sprintf("%d. %s", number, step.Title)))
	for _, c := range step.Commands {
		a.out.Line("   %s %s", a.out.Paint(view.Faint, "$"), a.out.Paint(view.Strong, c.Line))
		// Git and seconder wrote this about the demo's own text, so its colours can pass.
		for line := range strings.Lines(c.Output) {
			a.out.Line("   %s", view.Painted(strings.TrimSuffix(line, "\n")))
		}
	}
}
