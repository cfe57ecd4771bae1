package main

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// reference renders all commands as one page, in the order of the help. Cobra's own generator writes a page for each.
func reference(root *cobra.Command) []byte {
	var page bytes.Buffer
	page.WriteString("<!-- Do not edit: go run ./packaging/generate writes this page from the help in internal/ui/cli. -->\n# Commands\n\n" +
		"`seconder COMMAND --help` and `man seconder-COMMAND` say the same. " +
		"[Exit codes and JSON](json.md) are for scripts.\n\n| | |\n|---|---|\n")
	for _, group := range root.Groups() {
		var links []string
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				links = append(links, fmt.Sprintf("[`%s`](#%[1]s)", cmd.Name()))
			}
		}
		fmt.Fprintf(&page, "| %s | %s |\n", strings.TrimSuffix(group.Title, ":"), strings.Join(links, ", "))
	}
	page.WriteString("\nEvery command takes these flags.\n")
	flagTable(&page, root.PersistentFlags())
	sections(&page, root, "##")
	return page.Bytes()
}

func sections(page *bytes.Buffer, parent *cobra.Command, level string) {
	for _, cmd := range parent.Commands() {
		if !cmd.IsAvailableCommand() {
			continue
		}
		fmt.Fprintf(page, "\n%s %s\n\n", level, strings.TrimPrefix(cmd.CommandPath(), "seconder "))
		if !cmd.HasAvailableSubCommands() {
			fmt.Fprintf(page, "`%s %s`\n\n", parent.CommandPath(), cmd.Use)
		}
		fmt.Fprintln(page, description(cmd))
		flagTable(page, cmd.LocalFlags())
		if cmd.HasExample() {
			fmt.Fprintf(page, "\n```\n%s\n```\n", strings.ReplaceAll(strings.TrimPrefix(cmd.Example, "  "), "\n  ", "\n"))
		}
		sections(page, cmd, level+"#")
	}
}

func flagTable(page *bytes.Buffer, flags *pflag.FlagSet) {
	if !flags.HasAvailableFlags() {
		return
	}
	page.WriteString("\n| Flag | |\n|---|---|\n")
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		takes, usage := pflag.UnquoteUsage(flag)
		name := strings.TrimSpace("--" + flag.Name + " " + takes)
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		switch flag.DefValue {
		case "", "0", "false", "[]":
		default:
			usage += "; by default " + flag.DefValue
		}
		fmt.Fprintf(page, "| `%s` | %s |\n", name, escape(usage))
	})
}

// description renders a command's help as Markdown, with its indented lines as code.
func description(cmd *cobra.Command) string {
	var out strings.Builder
	if cmd.HasParent() {
		out.WriteString(escape(cmd.Short) + ".\n\n")
	}
	wasCode := false
	for line := range strings.Lines(cmd.Long) {
		isCode := strings.HasPrefix(line, "  ")
		if isCode != wasCode {
			out.WriteString("\n")
		}
		wasCode = isCode
		if isCode {
			out.WriteString("  " + line)
		} else {
			out.WriteString(escape(line))
		}
	}
	return strings.TrimSpace(out.String())
}

func escape(text string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "<", `\<`, "|", `\|`, "~", `\~`).Replace(text)
}
