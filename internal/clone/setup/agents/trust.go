package agents

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"seconder/internal/clone/setup"
)

// codexTimeout is the number of seconds that Codex gives a hook which names none.
const codexTimeout = 600

// untrusted says why Codex would skip a hook, which it does in silence. Only its user can trust one.
func (d *draft) untrusted(p part, hook jsonHook, root node) setup.Problem {
	const cure = "start codex, type /hooks, and trust seconder's hooks"
	path := filepath.Join(filepath.Dir(p.path), "config.toml")
	text, _ := d.read(path)
	config, _ := readCodexConfig(text)
	if on := config.Features.Hooks; on != nil && !*on {
		return hooksOff(path, "features.hooks = false")
	}
	at, _ := hook.find(root)
	timeout := codexTimeout
	if given := at.handler().get("timeout"); given.Value != nil {
		timeout, _ = strconv.Atoi(strings.TrimSpace(given.String()))
	}
	event := codexEvent(hook.event)
	matcher := hook.groups(root).at(at.group).get("matcher").text()
	hash := codexHash(event, matcher, hook.handler.Command, timeout)
	skips := "Codex skips the " + p.what
	// Codex resolves the links in a CODEX_HOME that it is given.
	resolved, _ := resolve(filepath.Dir(p.path))
	for _, dir := range []string{filepath.Dir(p.path), resolved} {
		key := fmt.Sprintf("%s:%s:%d:%d", filepath.Join(dir, "hooks.json"), event, at.group, at.index)
		state := config.Hooks.State[key]
		switch {
		case state.Enabled != nil && !*state.Enabled:
			return setup.Problem{What: skips + ", which is disabled", Cure: "start codex, type /hooks, and enable it"}
		case state.Trusted == hash:
			return setup.Problem{}
		case state.Trusted != "":
			return setup.Problem{What: skips + ", which has changed since you trusted it", Cure: cure}
		}
	}
	return setup.Problem{What: skips + " until you trust it", Cure: cure}
}

// codexEvent spells an event as Codex does in its record of trust.
func codexEvent(event string) string {
	switch event {
	case "PreToolUse":
		return "pre_tool_use"
	case "Stop":
		return "stop"
	}
	return ""
}

// codexHash is what Codex stores when its user trusts a hook: a digest of the hook as JSON with sorted keys.
func codexHash(event, matcher, command string, timeout int) string {
	identity := fmt.Sprintf(`{"event_name":%q,"hooks":[{"async":false,"command":%s,"timeout":%d,"type":"command"}]`,
		event, encode(command, "", ""), timeout)
	if matcher != "" {
		identity += `,"matcher":` + encode(matcher, "", "")
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(identity+"}")))
}
