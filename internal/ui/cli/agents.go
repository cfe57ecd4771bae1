package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"seconder/internal/clone/setup"
	"seconder/internal/clone/setup/agents"
	"seconder/internal/ui/agenthook"
)

// agentNames checks the values of --agent, and drops repeats.
func agentNames(given []string) (names []string, err error) {
	for _, name := range given {
		name = strings.ToLower(strings.TrimSpace(name))
		if err := agents.Known(name); err != nil {
			return nil, err
		} else if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, nil
}

// agentFlags gives init its flags for agents. The request is filled in and checked before init changes anything.
func agentFlags(cmd *cobra.Command, r *agents.Request) {
	given := cmd.Flags().StringSlice("agent", nil, "also set up the agent CLI `NAME` for your user: "+strings.Join(agents.Names(), ", ")+"; can be repeated")
	stop := cmd.Flags().Bool("stop-hook", false, "with --agent, have its finished work reviewed before it stops")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		if cmd.Flags().Changed("stop-hook") {
			r.Stop = stop
		}
		if r.Names, err = agentNames(*given); err != nil {
			return err
		} else if len(r.Names) == 0 && (r.Stop != nil || cmd.Flags().Changed("agent")) {
			return errors.New("name the agent, as in: seconder init --agent claude --stop-hook")
		} else if len(r.Names) == 0 {
			return nil
		}
		if r.Program, err = setup.Program(); err != nil {
			return err
		}
		return agents.Check(*r)
	}
}

// installAgents adds what it did to init's result.
func installAgents(r agents.Request, commonDir string, result *initResult) error {
	done, err := agents.Install(r, commonDir)
	if len(r.Names) == 0 {
		return nil // The gate is in place, even where a sandbox keeps this repository off the agents' list.
	} else if err != nil {
		return err
	}
	result.Done = append(result.Done, done...)
	for _, name := range r.Names {
		result.Problems = append(result.Problems, agents.Inspect(name).Problems...)
	}
	result.Notes = append(result.Notes, "The settings of "+strings.Join(r.Names, ", ")+" serve all your repositories, and do nothing in one with no gate and no policy. "+
		"A session that is running must be restarted to get them.")
	if slices.Contains(r.Names, "gemini") {
		result.Notes = append(result.Notes, "Trust this folder in Gemini. Until you do it runs no hook here, and its pushes are not gated.")
	}
	return nil
}

func (a *app) agentHookCommands() []*cobra.Command {
	command := func(name, short string, ofTool bool, answer func(context.Context, agenthook.Event) error) *cobra.Command {
		cmd := &cobra.Command{Use: name + " --agent NAME", Short: short, Args: takes(0, 0)}
		agent := cmd.Flags().String("agent", "", "the agent CLI `NAME` that is calling")
		cmd.RunE = func(cmd *cobra.Command, _ []string) error {
			if err := agents.Known(*agent); err != nil {
				return err
			}
			event, err := agenthook.ReadEvent(*agent, a.stdin, ofTool)
			if err != nil {
				return err
			}
			return answer(cmd.Context(), event)
		}
		return cmd
	}
	return []*cobra.Command{
		command("before-tool", "Refuse a tool call that would get around the gate", true, func(ctx context.Context, e agenthook.Event) error {
			if refusal := agenthook.BeforeTool(ctx, e); refusal != "" {
				return e.Deny(a.stdout, refusal)
			}
			return nil
		}),
		command("after-tool", "Note who made the commits, where the agent's shell runs no git hooks", true, agenthook.AfterTool),
		command("stop", "Submit finished work, and hand its author the findings once", false, func(ctx context.Context, e agenthook.Event) error {
			findings, err := agenthook.Stop(ctx, e)
			if findings == "" {
				return err
			}
			return e.Continue(a.stdout, findings)
		}),
	}
}
