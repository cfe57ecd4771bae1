// Package config reads the user's configuration, which says what this machine can run.
// It is never read from a repository, so a change cannot define its own reviewer.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Config is the user's configuration. The zero value is a machine with no file.
type Config struct {
	// By is what "auto" means here.
	By []string
	// Reviewers are in the order of the file.
	Reviewers []Reviewer
	// Tracker is the command that looks a defect's id up, or nil.
	Tracker []string
	// Forges are the repositories whose pull requests this machine can drive.
	Forges []Forge
	// Pages are the people to call when a hold needs one.
	Pages []Person
}

// Reviewer tunes a built-in reviewer, or defines one by its Command or its API. Name and Vendor are in lower case.
type Reviewer struct {
	Name    string
	Model   string
	Vendor  string
	Command []string
	// Env names further variables that the reviewer inherits.
	Env []string

	// API makes it a model reviewer, which always has a Model and a BaseURL with no final slash.
	API     API
	BaseURL string
	// KeyEnv names the variable that holds the key, or is empty for a server that needs none.
	KeyEnv string
	// MaxTokens bounds the answer. Zero leaves that to the default.
	MaxTokens int
}

// Path returns where the configuration is kept, whether or not it exists.
func Path() (string, error) {
	// A relative folder would be looked for in the repository under review.
	dir := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(os.Getenv("HOME"), ".config")
	}
	if !filepath.IsAbs(dir) {
		return "", errors.New("cannot find the user configuration: set HOME or XDG_CONFIG_HOME to an absolute path")
	}
	return filepath.Join(dir, "seconder", "config.yml"), nil
}

// Name is what a message calls the configuration: its path, where it has one.
func Name() string {
	path, err := Path()
	if err != nil {
		return "the user configuration"
	}
	return path
}

// Load reads the configuration. A missing file is the zero Config; a faulty one is an error that names its line.
func Load() (Config, error) {
	path, err := Path()
	if err != nil {
		return Config{}, err
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		// Passing it over would send the code to whichever CLI is installed.
		misnamed := filepath.Join(filepath.Dir(path), "config.yaml")
		if _, err := os.Stat(misnamed); err == nil {
			return Config{}, fmt.Errorf("%s is not read; rename it to %s", misnamed, filepath.Base(path))
		}
		return Config{}, nil
	}
	if err != nil {
		return Config{}, fmt.Errorf("read the user configuration: %w", err)
	}
	cfg, problem := parse(text)
	if problem != nil {
		return Config{}, fmt.Errorf("%s:%d: %s", path, problem.line, problem.message)
	}
	return cfg, nil
}
