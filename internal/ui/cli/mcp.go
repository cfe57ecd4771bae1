package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"seconder/internal/ui/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve the review tools to an agent, over stdin and stdout",
		Long: "An agent's CLI starts this itself; register it with seconder init --agent NAME.\n" +
			"Each tool names its checkout, so one server does for all repositories.",
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.dir != "" {
				return errors.New("each MCP call names its own checkout; run seconder mcp without -C")
			}
			if a.out.Terminal() {
				a.talk.Line("seconder: waiting for an MCP client; end with Ctrl-C, " +
					"and register the server with seconder init --agent NAME")
			}
			return mcp.Serve(cmd.Context(), version(), a.stdin, a.stdout)
		},
	}
}
