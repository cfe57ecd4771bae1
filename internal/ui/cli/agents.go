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
func agentNames(given []string) ([]string, error) {
	var names []string
	for _, name := range given {
		name = strings.ToLower(strings.TrimSpace(name))
		if err := agents.Known(name); err != nil {
			return nil, err
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, nil
}

// agentFlags gives init its flags for agents. The request is filled in and checked before init changes anything.
func agentFlags(cmd *cobra.Command, r *agents.Request) {
	given := cmd.Flags().StringSlice("agent", nil, "also set up the agent CLI `NAME` for your user: "+
		strings.Join(agents.Names(), ", ")+"; can be repeated")
	stop := cmd.Flags().Bool("stop-hook", false, "with --agent, have its finished work reviewed before it stops")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("stop-hook") {
			r.Stop = stop
		}
		names, err := agentNames(*given)
		if err != nil {
			return err
		}
		if len(names) == 0 {
			if r.Stop != nil || cmd.Flags().Changed("agent") {
				return errors.New("name the agent, as in: seconder init --agent claude --stop-hook")
			}
			return nil
		}
		program, err := setup.Program()
		if err != nil {
			return err
		}
		r.Names, r.Program = names, program
		return agents.Check(*r)
	}
}

// installAgents adds what it did to the result of init.
func installAgents(r agents.Request, commonDir string, result *initResult) error {
	done, err := agents.Install(r, commonDir)
	if len(r.Names) == 0 {
		return nil // The gate is in place, even where a sandbox keeps this repository off the agents' list.
	}
	if err != nil {
		return err
	}
	result.Done = append(result.Done, done...)
	for _, name := range r.Names {
		result.Problems = append(result.Problems, agents.Inspect(name).Problems...)
	}
	result.Notes = append(result.Notes, "The settings of "+strings.Join(r.Names, ", ")+
		" serve all your repositories, and do nothing in one with no gate and no policy. "+
		"A session that is running must be restarted to get them.")
	if slices.Contains(r.Names, "gemini") {
		result.Notes = append(result.Notes,
			"Trust this folder in Gemini. Until you do it runs no hook here, and its pushes are not gated.")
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
		command("before-tool", "Refuse a tool call that would get around the gate", true, a.beforeTool),
		command("after-tool", "Note who made the commits, where the agent's shell runs no git hooks", true, agenthook.AfterTool),
		command("stop", "Submit finished work, and hand its author the findings once", false, a.beforeStop),
	}
}

func (a *app) beforeTool(ctx context.Context, e agenthook.Event) error {
	refusal := agenthook.BeforeTool(ctx, e)
	if refusal == "" {
		return nil
	}
	return e.Deny(a.stdout, refusal)
}

// beforeStop hands over any findings, even if an error came with them.
func (a *app) beforeStop(ctx context.Context, e agenthook.Event) error {
	findings, err := agenthook.Stop(ctx, e)
	if findings == "" {
		return err
	}
	return e.Continue(a.stdout, findings)
}
