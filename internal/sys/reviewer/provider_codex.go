package reviewer

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"seconder/internal/core/agents"
)

type codexSettings struct {
	Provider  string `toml:"model_provider"`
	BaseURL   string `toml:"openai_base_url"`
	Providers map[string]struct {
		BaseURL string            `toml:"base_url"`
		Key     string            `toml:"env_key"`
		Headers map[string]string `toml:"env_http_headers"`
	} `toml:"model_providers"`
}

func readCodexSettings(path string) (codexSettings, error) {
	var s codexSettings
	err := readSettings(path, func(text []byte) error { return toml.Unmarshal(text, &s) })
	return s, err
}

func (s codexSettings) choices() choices {
	made := choices{"model_provider": s.Provider, "openai_base_url": s.BaseURL}
	if s.Provider == "" {
		return made
	}
	made["model_providers."+s.Provider] = s.Providers[s.Provider].BaseURL
	return made
}

// codexProvider adds the variables that the providers in the user's config.toml name. Codex reads that file itself.
func codexProvider(_ definition, s setting) (provider, error) {
	path := filepath.Join(settingsFolder(agents.Codex), "config.toml")
	user, err := readCodexSettings(path)
	if err != nil {
		return provider{}, err
	}
	own := user.choices()
	if user.Provider == "" {
		own["model_provider"] = "openai"
	}
	for _, file := range s.inWorkTree(".codex/config.toml") {
		project, err := readCodexSettings(file)
		if err != nil {
			return provider{}, err
		}
		if err := project.choices().requireOwn(own, file, "set the same in "+path); err != nil {
			return provider{}, err
		}
	}
	var p provider
	for _, defined := range user.Providers {
		p.inherits = append(p.inherits, defined.Key)
		p.inherits = slices.AppendSeq(p.inherits, maps.Values(defined.Headers))
	}
	return p, nil
}
