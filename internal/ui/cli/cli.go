// Package cli is the command line. Its commands parse, call and present, and have no rule of their own.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/gate"
	"seconder/internal/desk"
	"seconder/internal/sys/caller"
	"seconder/internal/ui/view"
	"seconder/internal/work/runner"
)

// The exit codes.
const (
	exitDone    = 0
	exitRefused = 1
	exitHeld    = 3
)

// app is one run of the program.
type app struct {
	dir  string
	json bool
	exit int

	stdin  io.Reader
	stdout io.Writer
	// out takes results, and talk takes progress and errors.
	out, talk *view.Printer
}

// Run runs one command and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, out: view.New(stdout), talk: view.New(stderr)}
	root := a.root()
	root.SetArgs(args)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		// Parsing stops at a bad flag, and --json may stand after it.
		a.json = a.json || slices.Contains(args, "--json")
		if cmd.HasSubCommands() && cmd.Flags().NArg() > 0 {
			return noCommand(cmd, cmd.Flags().Arg(0))
		}
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.SetOut(stdout)
	root.SetErr(stderr)
	refuseUnknownCommands(root)
	if first(args) == cobra.ShellCompRequestCmd || first(args) == cobra.ShellCompNoDescRequestCmd {
		offerCompletions(root)
	}
	err := root.ExecuteContext(ctx)
	if err == nil {
		return a.exit
	}
	if ctx.Err() != nil && !errors.Is(err, runner.ErrInterrupted) {
		err = errors.New("interrupted")
	}
	a.talk.Error(err)
	if a.json {
		_ = a.print(struct {
			Error string `json:"error"`
		}{err.Error()}, nil)
	}
	return exitRefused
}

// Commands returns the tree of commands, to be described and not to be run.
func Commands() *cobra.Command { return new(app).root() }

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "seconder",
		Short: "Hold a change until a reviewer who did not write it approves exactly that change",
		Long: "seconder holds a change until a reviewer who did not write it approves exactly that change,\n" +
			"and calls a person only when the risk needs one.\n\n" +
			"Exit codes: 0 admitted or done, 3 held, 1 refused or could not tell.",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Parent() != nil && cmd.Parent().Name() != "hook" && caller.InsideReviewer() {
				return errors.New("you are the reviewer of this change, and seconder's commands do not work here; " +
					"answer as the prompt asks")
			}
			return nil
		},
	}
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", "", "work on the checkout at `DIR`")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Start here:", a.initCommand(), a.reviewCommand(), a.statusCommand(), a.inboxCommand(), a.pauseCommand(), a.doctorCommand())
	group("Land with checks, or by pull request:", a.landCommand(), a.driveCommand())
	group("Before work is handed out:", a.councilCommand())
	group("Read the record:", a.showCommand(), a.logCommand(), a.evidenceCommand(), a.auditCommand(), a.statsCommand())
	group("Answer a finding:", a.disposeCommand(), a.defectCommand())
	group("For a standing reviewer:", a.seatCommand(), a.verdictCommand())
	group("For a person, in a terminal:", a.uiCommand(), a.clearCommand(), a.waiveCommand(), a.holdCommand(),
		a.releaseCommand(), a.resumeCommand(), a.forgetCommand())
	group("Set up:", a.demoCommand(), a.policyCommand(), a.mcpCommand(), a.uninstallCommand())
	root.SetCompletionCommandGroupID("Set up:")
	root.SetHelpCommandGroupID("Set up:")
	group("For a team:", a.loginCommand(), a.logoutCommand(), a.serveCommand(), a.workerCommand(), a.projectCommand(),
		a.tokenCommand())
	group("Move the record:", a.exportCommand(), a.importCommand())
	root.AddCommand(a.hookCommand(), a.runnerCommand(), a.pagerCommand(), a.pruneCommand())
	return root
}

// action is a command's work in an open workspace.
type action func(ctx context.Context, w *workspace.Workspace, args []string) error

// runFunc is what cobra calls to run a command.
type runFunc = func(cmd *cobra.Command, args []string) error

// reads runs an action that records nothing.
func (a *app) reads(do action) runFunc { return a.opens(desk.Read, do) }

// writes runs an action that cannot do without the ledger.
func (a *app) writes(do action) runFunc {
	return a.opens(desk.Create, func(ctx context.Context, w *workspace.Workspace, args []string) error {
		if err := w.Writable(); err != nil {
			return err
		}
		return do(ctx, w, args)
	})
}

func (a *app) opens(access desk.Access, do action) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		w, err := workspace.Open(cmd.Context(), a.dir, access)
		if err != nil {
			return err
		}
		defer w.Close()
		return do(cmd.Context(), w, args)
	}
}

// first returns an optional argument.
func first(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// print writes a result as JSON, or else calls text.
func (a *app) print(result any, text func()) error {
	if !a.json {
		text()
		return nil
	}
	return view.JSON(a.stdout, result)
}

func (a *app) printDecision(ctx context.Context, w *workspace.Workspace, d gate.Decision) error {
	return a.print(d, func() { a.out.Decision(d, w.Code(ctx)) })
}
