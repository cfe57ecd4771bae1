package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"seconder/internal/ui/view"
)

// takes checks the number of arguments, and shows the usage when it is wrong.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("%s got %s; use: %s", cmd.Name(), view.Count(len(args), "argument"), cmd.UseLine())
		}
		return nil
	}
}

// parent returns a command that only has subcommands. Unlike cobra's default, it fails on an unknown one.
func parent(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, RunE: helpOrRefuse}
	cmd.AddCommand(children...)
	return cmd
}

// refuseUnknownCommands makes a parent of the commands that cobra runs itself. Left alone, a
// misspelt shell would get the help and exit 0, and a start-up file would source that.
func refuseUnknownCommands(root *cobra.Command) {
	root.Args, root.RunE = cobra.ArbitraryArgs, helpOrRefuse
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "completion":
			cmd.Args, cmd.RunE = cobra.ArbitraryArgs, helpOrRefuse
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				topic, rest, err := root.Find(args)
				if err != nil {
					return err
				}
				if topic.HasSubCommands() && len(rest) > 0 {
					return noCommand(topic, rest[0])
				}
				return nil
			}
		}
	}
}

func helpOrRefuse(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return noCommand(cmd, args[0])
	}
	return cmd.Help()
}

func noCommand(under *cobra.Command, word string) error {
	under.SuggestionsMinimumDistance = 2
	near := under.SuggestionsFor(word)
	if word == "version" && !under.HasParent() {
		near = []string{"--version"}
	}
	if len(near) > 0 {
		return fmt.Errorf("there is no command %q; did you mean %s?", word, strings.Join(near, " or "))
	}
	return fmt.Errorf("there is no command %q; see %s --help", word, under.CommandPath())
}
