package reviewer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"seconder/internal/core/agents"
)

// Each CLI is started so that it ignores some of its settings and most of the environment. Either can say which provider
// gets the code, and without them a CLI falls back to its maker's service. So what the user has set up is carried over.
// What only a repository's files set up is not, since an author could point those at a model that approves
// everything. The review is then refused.

// provider is what a launch needs in order to reach the user's provider.
type provider struct {
	// inherits names further variables.
	inherits []string
	// settings is handed to the CLI.
	settings settings
}

// settings is a CLI's JSON file, of which only a few keys are read.
type settings map[string]json.RawMessage

// only returns some of the keys.
func (s settings) only(keys ...string) settings {
	kept := settings{}
	for _, key := range keys {
		if value, ok := s[key]; ok {
			kept[key] = value
		}
	}
	return kept
}

// choices are the settings that say where code goes, by their names.
type choices map[string]string

// requireOwn refuses the review if a file of the repository makes a choice that the user's own settings do not.
func (project choices) requireOwn(own choices, file, cure string) error {
	for _, name := range slices.Sorted(maps.Keys(project)) {
		if project[name] != "" && project[name] != own[name] {
			return fmt.Errorf("nothing was sent: %s sets %s, and a reviewer takes no provider from a repository; "+
				"if the code should go there, %s", file, name, cure)
		}
	}
	return nil
}

// exported returns the variables of the environment that fit the patterns.
func exported(patterns []string) choices {
	return variablesIn(os.Environ(), patterns)
}

// readSettings decodes a file, if it is there. One that cannot be read may name a provider, so that is an error.
func readSettings(path string, decode func([]byte) error) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("nothing was sent: cannot tell which provider is set up: %w; make that file readable", err)
	}
	if len(text) == 0 {
		return nil
	}
	// A parser's error can quote the file, which may hold a key.
	if decode(text) != nil {
		return fmt.Errorf("nothing was sent: cannot tell which provider is set up, since %s is malformed; correct that file", path)
	}
	return nil
}

// asJSON returns a decoder of JSON with comments.
func asJSON(into any) func([]byte) error {
	return func(text []byte) error {
		text, err := hujson.Standardize(text)
		if err != nil {
			return err
		}
		return json.Unmarshal(text, into)
	}
}

// settingsFolder returns where a CLI keeps its user's settings.
func settingsFolder(name string) string { return agents.Named(name).Folder.Path(os.Getenv) }

// homeOf returns the folder that a variable names, or else its usual place in the user's home.
func homeOf(variable, usual string) string {
	if dir := os.Getenv(variable); dir != "" {
		return dir
	}
	return filepath.Join(os.Getenv("HOME"), usual)
}

// variablesIn reads lines of NAME=VALUE, as the environment and a .env file have them.
func variablesIn(lines, patterns []string) choices {
	found := choices{}
	for _, line := range lines {
		name, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		name = strings.TrimSpace(name)
		if named(patterns, name) {
			found[name] = strings.Trim(value, ` "'`)
		}
	}
	return found
}
