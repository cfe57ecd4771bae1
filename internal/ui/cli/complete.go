package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"seconder/internal/clone/setup/agents"
	"seconder/internal/core/policy"
)

// offerCompletions has a shell offer files only where the help says FILE or a folder, and words where they are known.
// It reads no repository, so the tab key never waits.
func offerCompletions(cmd *cobra.Command) {
	switch {
	case cmd.CommandPath() == "seconder policy set":
		cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return policy.Keys(), cobra.ShellCompDirectiveNoFileComp
		}
	case !strings.HasSuffix(strings.TrimSuffix(cmd.Use, "]"), "FILE") || strings.Contains(cmd.Use, "--"):
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		offer := cobra.CompletionFunc(cobra.NoFileCompletions)
		takes, _ := pflag.UnquoteUsage(flag)
		switch {
		case takes == "FILE" || flag.Name == "database":
			return
		case takes == "DIR" || takes == "FOLDER":
			offer = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
		case flag.Name == "agent":
			offer = cobra.FixedCompletions(agents.Names(), cobra.ShellCompDirectiveNoFileComp)
		}
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, offer) // It fails only for a flag that has one already.
	})
	for _, child := range cmd.Commands() {
		offerCompletions(child)
	}
}
