// Command generate writes what is derived from seconder's commands and keys. Run it at the top of the repository.
// It is a program of its own, so that its libraries stay out of seconder.
package main

import (
	"encoding/json"
	"errors"
	"flag"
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

// committed returns the generated files that are kept in git, by their paths.
func committed() (map[string][]byte, error) {
	schema, err := policy.Schema()
	if err != nil {
		return nil, err
	}
	text, err := json.MarshalIndent(schema, "", "  ")
	return map[string][]byte{
		"docs/commands.md":                    reference(cli.Commands()),
		"packaging/schema/policy.schema.json": append(text, '\n'),
	}, err
}

func writeCommitted() error {
	files, err := committed()
	for path, text := range files {
		err = errors.Join(err, os.WriteFile(path, text, 0o644))
	}
	return err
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
