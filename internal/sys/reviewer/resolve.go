// Package reviewer finds the reviewers that this machine has, and launches one read-only or calls its API.
// It reports what the reviewer said and what that cost; package review reads the reply.
package reviewer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"seconder/internal/core/agents"
	"seconder/internal/core/record"
	"seconder/internal/sys/config"
)

// adapter is what differs between one kind of reviewer and the next.
type adapter struct {
	// cli is the zero row for a command or a model.
	cli agents.Agent
	// blind is set for a reviewer that is not given the checkout.
	blind bool
	// login is the cure when the reviewer is logged out.
	login string
	// inherits names the variables that hold its login and provider. A final * matches any ending.
	inherits []string
	// provider finds what else leads it to the user's provider, or refuses the review. It may be nil.
	provider func(definition, setting) (provider, error)
	plan     func(setting) launch
	read     func(output) answer
}

// builtins returns the agent CLIs in the order in which "auto" tries them.
func builtins() []adapter { return []adapter{claude(), codex(), gemini(), copilot(), opencode()} }

// definition is a reviewer's adapter with the user's settings for it.
type definition struct {
	config.Reviewer
	adapter adapter
}

// Resolve returns the reviewers that by names, in order and each once, with "auto" expanded.
// One that this machine cannot run is returned with the reason. Nothing is launched. A role or a
// seat is only named, since the desk knows who holds it.
func Resolve(cfg config.Config, by []string) []record.Reviewer {
	var found []record.Reviewer
	if len(cfg.By) > 0 {
		by = expand(by, func() []string { return cfg.By })
	}
	for _, name := range expand(by, func() []string { return discover(cfg) }) {
		if !slices.ContainsFunc(found, func(r record.Reviewer) bool { return r.Name == name }) {
			found = append(found, describe(cfg, name))
		}
	}
	return found
}

// expand puts auto in the place of each "auto" among names.
func expand(names []string, auto func() []string) (expanded []string) {
	for _, name := range names {
		name = strings.ToLower(name)
		if name == "auto" {
			expanded = append(expanded, auto()...)
		} else {
			expanded = append(expanded, name)
		}
	}
	return expanded
}

// discover names the configured reviewers and then the other CLIs, without CLIs that are not installed.
func discover(cfg config.Config) []string {
	var names []string
	for _, r := range cfg.Reviewers {
		names = append(names, r.Name)
	}
	for _, builtin := range builtins() {
		names = append(names, builtin.cli.Name)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		d, err := define(cfg, name)
		if err != nil {
			return false // It stays, so that describe says what is wrong with it.
		}
		if len(d.Command) > 0 || d.API != "" {
			return false
		}
		_, err = d.program("")
		return err != nil
	})
}

func describe(cfg config.Config, name string) record.Reviewer {
	if record.NamesSeat(name) {
		return record.Reviewer{Name: name}
	}
	d, err := define(cfg, name)
	r := record.Reviewer{Name: name, Vendor: cmp.Or(d.Vendor, maker(d.Model), d.adapter.cli.Vendor), Blind: d.adapter.blind}
	if err != nil {
		r.Unavailable = err.Error()
		return r
	}
	if err := d.available(); err != nil {
		r.Unavailable = err.Error()
	}
	return r
}

// available returns an error when this machine lacks the reviewer's key or its program.
func (d definition) available() error {
	if d.API != "" {
		_, err := d.key()
		return err
	}
	_, err := d.program("")
	return err
}

func define(cfg config.Config, name string) (definition, error) {
	d := definition{Reviewer: config.Reviewer{Name: name}}
	if i := slices.IndexFunc(cfg.Reviewers, func(r config.Reviewer) bool { return r.Name == name }); i >= 0 {
		d.Reviewer = cfg.Reviewers[i]
	}
	// The API tells nothing of the vendor, since many makers' models are served through each.
	if d.API != "" {
		d.adapter.blind = true
		return d, nil
	}
	if len(d.Command) > 0 {
		d.adapter = command(d.Command[1:])
		return d, nil
	}
	var names []string
	for _, builtin := range builtins() {
		if builtin.cli.Name == name {
			d.adapter = builtin
			return d, nil
		}
		names = append(names, builtin.cli.Name)
	}
	return d, fmt.Errorf("reviewer %q is not built in (%s) and has no command or api; give it one under reviewers in %s",
		name, strings.Join(names, ", "), config.Name())
}

// IsModel reports whether the named reviewer is asked through an API, and so needs no checkout.
func IsModel(cfg config.Config, name string) bool {
	d, _ := define(cfg, strings.ToLower(name))
	return d.API != ""
}
