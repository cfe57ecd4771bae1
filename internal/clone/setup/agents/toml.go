package agents

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// codexConfig is what seconder reads of Codex's config.toml.
type codexConfig struct {
	Servers struct {
		Own *struct {
			Command string   `toml:"command"`
			Args    []string `toml:"args"`
		} `toml:"seconder"`
	} `toml:"mcp_servers"`
	Features struct {
		Hooks *bool `toml:"hooks"`
	} `toml:"features"`
	Hooks struct {
		State map[string]struct {
			Enabled *bool  `toml:"enabled"`
			Trusted string `toml:"trusted_hash"`
		} `toml:"state"`
	} `toml:"hooks"`
}

func readCodexConfig(text string) (codexConfig, error) {
	var config codexConfig
	err := toml.Unmarshal([]byte(text), &config)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		err = fmt.Errorf("line %d: %s", line, strings.TrimPrefix(located.Error(), "toml: "))
	}
	return config, err
}

// tomlServer is the MCP server in Codex's settings, given by its program.
type tomlServer string

// statement is the lines of one header or one key, with the full name that it has.
type statement struct {
	name     []string
	header   bool
	from, to int
}

// ownStatements returns those of a valid text that make up the server's tables.
func ownStatements(text string) (own []statement) {
	var parser unstable.Parser
	var table []string
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		expression := parser.Expression()
		s := statement{header: expression.Kind != unstable.KeyValue, to: int(expression.Raw.Offset + expression.Raw.Length)}
		if !s.header {
			s.name = slices.Clone(table)
		}
		for keys := expression.Key(); keys.Next(); {
			key := keys.Node()
			s.name = append(s.name, string(key.Data))
			s.from = strings.LastIndexByte(text[:key.Raw.Offset], '\n') + 1
			s.to = max(s.to, int(key.Raw.Offset))
		}
		if s.header {
			table = s.name
		}
		rest, _, _ := strings.Cut(text[s.to:], "\n")
		s.to = min(s.to+len(rest)+1, len(text))
		if len(s.name) > 1 && s.name[0] == "mcp_servers" && s.name[1] == server {
			own = append(own, s)
		}
	}
	return own
}

func (s tomlServer) put(text string) (string, error) {
	config, err := readCodexConfig(text)
	if err != nil {
		return "", err
	}
	// A string in JSON is one in TOML too.
	command := "command = " + encode(string(s), "", "")
	own := ownStatements(text)
	at := slices.IndexFunc(own, func(s statement) bool { return len(s.name) == 3 && s.name[2] == "command" })
	switch {
	case config.Servers.Own == nil:
		// Codex gives a server only the variables that are named.
		const variables = `env_vars = ["XDG_CONFIG_HOME", "XDG_CACHE_HOME"]`
		text = appended(text, "[mcp_servers."+server+"]\n"+command+"\nargs = [\"mcp\"]\n"+variables)
	case config.Servers.Own.Command != string(s) && at > 0 && own[0].header:
		text = text[:own[at].from] + command + lineEnd(text) + text[own[at].to:]
	}
	edited, _ := readCodexConfig(text)
	entry := edited.Servers.Own
	if entry == nil || entry.Command != string(s) || !slices.Equal(entry.Args, []string{"mcp"}) {
		return "", errors.New("seconder can add to mcp_servers only where each server has a [mcp_servers.NAME] table, " +
			"and no other is named seconder")
	}
	return text, nil
}

func (tomlServer) drop(text string) (string, error) {
	if _, err := readCodexConfig(text); err != nil {
		return "", err
	}
	missing := ""
	if !strings.HasSuffix(text, "\n") {
		missing = lineEnd(text)
	}
	text += missing
	for _, s := range slices.Backward(ownStatements(text)) {
		if s.header {
			text = without(text, s.from, s.to)
		} else {
			text = text[:s.from] + text[s.to:]
		}
	}
	return strings.TrimSuffix(text, missing), nil
}

func (tomlServer) program(text string) string {
	if config, _ := readCodexConfig(text); config.Servers.Own != nil {
		return config.Servers.Own.Command
	}
	return ""
}
