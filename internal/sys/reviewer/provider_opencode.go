package reviewer

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"seconder/internal/core/agents"
	"seconder/internal/sys/config"
)

type opencodeSettings struct {
	Model    string
	Enabled  []string `json:"enabled_providers"`
	Provider map[string]struct {
		Options struct{ BaseURL string }
		Env     []string
	}
}

// opencodeSetup is what some of opencode's files say together.
type opencodeSetup struct {
	choices   choices
	variables []string
}

var opencodeVariable = pattern(`\{env:(\w+)\}`)

func (o *opencodeSetup) add(text []byte) error {
	for _, match := range opencodeVariable().FindAllSubmatch(text, -1) {
		o.variables = append(o.variables, string(match[1]))
	}
	var file opencodeSettings
	if err := asJSON(&file)(text); err != nil {
		return err
	}
	name, _, _ := strings.Cut(file.Model, "/")
	o.choices["model"] = cmp.Or(name, o.choices["model"])
	o.choices["enabled_providers"] = cmp.Or(strings.Join(file.Enabled, " "), o.choices["enabled_providers"])
	for name, defined := range file.Provider {
		key := "provider." + name
		o.choices[key] = cmp.Or(defined.Options.BaseURL, o.choices[key])
		o.variables = append(o.variables, defined.Env...)
	}
	return nil
}

// opencodeProvider passes on each variable by which opencode could find a provider, since without one it
// falls back to the models that its makers host. It reads the user's files itself.
func opencodeProvider(d definition, s setting) (provider, error) {
	home := settingsFolder(agents.Opencode)
	files := []string{filepath.Join(home, "config.json"), os.Getenv("OPENCODE_CONFIG")}
	for _, dir := range []string{home, homeOf("OPENCODE_CONFIG_DIR", ".opencode")} {
		files = append(files, filepath.Join(dir, "opencode.json"), filepath.Join(dir, "opencode.jsonc"))
	}
	user := opencodeSetup{choices: choices{}}
	for _, file := range files {
		if err := readSettings(file, user.add); err != nil {
			return provider{}, err
		}
	}
	// The launch sets this variable too.
	var inline settings
	if text := os.Getenv("OPENCODE_CONFIG_CONTENT"); text != "" {
		if errors.Join(user.add([]byte(text)), asJSON(&inline)([]byte(text))) != nil {
			return provider{}, errors.New("nothing was sent: cannot tell which provider is set up, " +
				"since OPENCODE_CONFIG_CONTENT is malformed; correct it")
		}
	}
	for _, file := range s.inWorkTree("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc") {
		project := opencodeSetup{choices: choices{}}
		if err := readSettings(file, project.add); err != nil {
			return provider{}, err
		}
		if name, _, _ := strings.Cut(d.Model, "/"); name != "" {
			// The user has chosen the reviewer's provider, so only where that one is reached still matters.
			maps.DeleteFunc(project.choices, func(key, _ string) bool { return key != "provider."+name })
		}
		cure := "set the same in " + filepath.Join(home, "opencode.json") +
			"; or name another provider's model for opencode in " + config.Name()
		if err := project.choices.requireOwn(user.choices, file, cure); err != nil {
			return provider{}, err
		}
	}
	carried := inline.only("provider", "model", "small_model", "enabled_providers", "disabled_providers")
	return provider{inherits: append(user.variables, opencodeCatalogue()...), settings: carried}, nil
}

// opencodeCatalogue returns the variables of every provider that opencode knows, from the list that it keeps.
func opencodeCatalogue() (variables []string) {
	var providers map[string]struct{ Env []string }
	// Without the list, the usual providers' variables are still inherited.
	text, _ := os.ReadFile(filepath.Join(homeOf("XDG_CACHE_HOME", ".cache"), "opencode", "models.json"))
	_ = json.Unmarshal(text, &providers)
	for _, known := range providers {
		variables = append(variables, known.Env...)
	}
	return variables
}
