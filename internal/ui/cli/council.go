package cli

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"seconder/internal/council"
)

// exitLaneHeld is the code that the format of lane packets gives a hold.
const exitLaneHeld = 2

func (a *app) councilCommand() *cobra.Command {
	var options council.Options
	cmd := &cobra.Command{
		Use:   "council FILE",
		Short: "Find duplicate and outbound work in a plan, before it is handed out",
		Long: "FILE is a lane packet or a set of them, in JSON; - reads stdin. It needs no repository and uses no model.\n" +
			"A pass is never an approval.\n\nExit codes: 0 all pass, 2 a lane is held, 1 a lane is rejected or the plan is invalid.",
		Example: `  {"lanes": [{"lane": "cache",
    "work": {"objective": "Stop the cache test flaking", "writeScope": ["internal/cache"], "base": "main", "branch": "w/cache"},
    "reporting": {"evidence": ["head sha"], "onBlocked": "report and stop"}}]}`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := takes(1, 1)(cmd, args); err != nil {
				return a.refusePlan(err)
			}
			plan, err := a.readUpTo(args[0], council.MaxBytes+1)
			if err != nil {
				return a.refusePlan(fmt.Errorf("%w; give the plan's file, or - for stdin", err))
			}
			// Left alone, the collector lets the largest plans take twice the memory that they need.
			debug.SetMemoryLimit(150 << 20)
			result, err := council.Check(plan, options)
			if err != nil {
				return a.refusePlan(err)
			}
			printer := a.out
			c := result.Council
			switch {
			case !result.OK:
				a.exit = exitRefused
				printer = a.talk
			case c != nil && len(c.Reject) > 0:
				a.exit = exitRefused
			case c != nil && len(c.Hold) > 0:
				a.exit = exitLaneHeld
			}
			return a.print(result, func() { printer.Council(result) })
		},
	}
	cmd.Flags().Func("mode", "the `MODE` of every lane: dispatch, pending or bound", func(mode string) error {
		if options.Mode != "" {
			return errors.New("it is given twice")
		}
		options.Mode = council.Mode(mode)
		return options.Mode.Check()
	})
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return a.refusePlan(cmd.Root().FlagErrorFunc()(cmd, err))
	})
	cmd.Flags().BoolVar(&options.ValidateOnly, "validate-only", false,
		"check the format, ids, branches and scopes, and take no stances")
	return cmd
}

// refusePlan answers both a reader of the envelope, and one who looks for the error that every command gives.
func (a *app) refusePlan(err error) error {
	a.exit = exitRefused
	a.talk.Error(err)
	return a.print(struct {
		council.Result
		Error string `json:"error"`
	}{council.Result{Errors: []string{err.Error()}}, err.Error()}, func() {})
}
