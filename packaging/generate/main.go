// Command generate writes what is derived from seconder's commands and keys. Run it at the top of the repository.
// It is a program of its own, so that its libraries stay out of seconder.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"seconder/internal/core/policy"
	"seconder/internal/ui/cli"
)

func main() {
	into := flag.String("into", "", "write the man pages and completions to `FOLDER`, and leave the committed files alone")
	version := flag.String("version", "", "the `VERSION` at the foot of each man page")
	flag.Parse()
	write := writeCommitted
	if *into != "" {
		write = func() error { return writeShipped(*into, *version) }
	}
	if err := write(); err != nil {
		log.Fatal(err)
	}
}

const (
	commandsPage = "docs/reference/commands.md"
	policyPage   = "docs/reference/policy.md"
	configPage   = "docs/reference/configuration.md"
	policySchema = "packaging/schema/policy.schema.json"
	configSchema = "packaging/schema/config.schema.json"
)

// committed returns the generated files that are kept in git, by their paths in the repository.
func committed(repo fs.FS) (map[string][]byte, error) {
	schema, err := policy.Schema()
	if err != nil {
		return nil, err
	}
	schemaText, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		return nil, err
	}
	policyText, err := withTable(repo, policyPage, policyTable(schema))
	if err != nil {
		return nil, err
	}
	config, err := readSchema(repo, configSchema)
	if err != nil {
		return nil, err
	}
	configText, err := withTable(repo, configPage, configTable(config))
	if err != nil {
		return nil, err
	}
	return map[string][]byte{
		commandsPage: reference(cli.Commands()),
		policyPage:   policyText,
		configPage:   configText,
		policySchema: append(schemaText, '\n'),
	}, nil
}

func writeCommitted() error {
	files, err := committed(os.DirFS("."))
	if err != nil {
		return err
	}
	for path, text := range files {
		if err := os.WriteFile(path, text, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func writeShipped(dir, version string) error {
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	if err := errors.Join(os.RemoveAll(man), os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755)); err != nil {
		return err
	}
	root := cli.Commands()
	root.DisableAutoGenTag = true
	root.InitDefaultVersionFlag()
	forMan(root)
	return errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "seconder " + version, Manual: "seconder manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "seconder.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_seconder")),
		root.GenFishCompletionFile(filepath.Join(completions, "seconder.fish"), true),
	)
}

// forMan turns each command's help into Markdown, which is what cobra takes it for.
func forMan(cmd *cobra.Command) {
	cmd.Long = description(cmd)
	for _, child := range cmd.Commands() {
		forMan(child)
	}
}
