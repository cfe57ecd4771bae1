package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"seconder/internal/clone/land"
	"seconder/internal/clone/setup"
	"seconder/internal/clone/setup/agents"
	"seconder/internal/clone/workspace"
	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/sys/caller"
	"seconder/internal/sys/checkout"
	"seconder/internal/sys/git"
)

func (a *app) uninstallCommand() *cobra.Command {
	var only []string
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove the hooks, and put back what was there (not for an agent)",
		Long: "Removes seconder's hooks and its cached checkouts. The ledger stays, so that a later init finds the record.\n" +
			"What init --agent added goes with the last repository that has a gate.",
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if who := caller.Current(); who.Kind == record.CallerAgent {
				return desk.RequirePerson(who, "take the gate away")
			}
			if cmd.Flags().Changed("agent") {
				return a.uninstallAgents(only)
			}
			// The ledger is left unopened, so that a broken one cannot keep the hooks in.
			repo, err := git.Open(cmd.Context(), a.dir)
			if err != nil {
				return err
			}
			report, err := setup.UninstallHooks(cmd.Context(), repo)
			if err != nil {
				return err
			}
			if workspace.AsksForGate(cmd.Context(), repo) {
				if err := setup.Decline(repo.CommonDir); err != nil {
					return fmt.Errorf("note that this clone goes without a gate: %w; run seconder uninstall again", err)
				}
			}
			if err := errors.Join(checkout.Remove(repo.CommonDir), checkout.Remove(land.Pool(repo))); err != nil {
				report.Problems = append(report.Problems,
					setup.Problem{What: "the cached checkouts stay: " + err.Error(), Cure: "run seconder uninstall again"})
			}
			note := releaseAgents(repo.CommonDir, &report)
			return a.print(report, func() {
				if len(report.Done) == 0 {
					a.out.Line("No hook of seconder's was installed.")
				}
				for _, done := range report.Done {
					a.out.Line("%s", done)
				}
				a.printProblems(report.Problems)
				if note != "" {
					a.out.Line("%s", note)
				}
				if _, err := os.Stat(workspace.StateDir(repo)); !errors.Is(err, os.ErrNotExist) {
					a.out.Line("The record stays in %s; delete that folder to forget it.", workspace.StateDir(repo))
				}
			})
		},
	}
	cmd.Flags().StringSliceVar(&only, "agent", nil, "only take seconder out of the settings of the agent CLI `NAME`; can be repeated")
	return cmd
}

// releaseAgents takes seconder out of the agents' settings once no repository uses them, and says so if one does.
func releaseAgents(commonDir string, report *setup.Report) (note string) {
	done, others, err := agents.Release(commonDir)
	report.Done = append(report.Done, done...)
	if err != nil {
		report.Problems = append(report.Problems,
			setup.Problem{What: "the agents' settings stay: " + err.Error(), Cure: "then run seconder uninstall again"})
		return ""
	}
	if len(others) > 0 {
		return "The agents' settings stay, since " + strings.TrimSuffix(others[0], "/.git") +
			" still has a gate. To remove them: seconder uninstall --agent NAME"
	}
	return ""
}

func (a *app) uninstallAgents(given []string) error {
	names, err := agentNames(given)
	if err != nil {
		return err
	}
	done, err := agents.Uninstall(names)
	if err != nil {
		return err
	}
	return a.print(setup.Report{Done: done, Problems: []setup.Problem{}}, func() {
		if len(done) == 0 {
			a.out.Line("Those settings hold nothing of seconder's.")
		}
		for _, line := range done {
			a.out.Line("%s", line)
		}
	})
}
