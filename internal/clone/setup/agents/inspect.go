package agents

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"seconder/internal/clone/setup"
)

// Status is how one CLI is set up.
type Status struct {
	// Parts names what its settings have of seconder's, and Program is what they call.
	Parts    []string
	Program  string
	Problems []setup.Problem
}

// Inspect reads a CLI's settings. For one that was never set up it finds no parts and no problems.
func Inspect(name string) (s Status) {
	var d draft
	again := "seconder init --agent " + name
	parts, err := partsOf(name, server)
	if err != nil || !slices.ContainsFunc(parts, func(p part) bool { text, _ := d.read(p.path); return strings.Contains(text, server) }) {
		return s
	}
	text, _ := d.read(parts[0].path)
	s.Program = parts[0].edit.(interface{ program(string) string }).program(text)
	if parts, err = partsOf(name, cmp.Or(s.Program, server)); err != nil {
		return Status{Problems: []setup.Problem{{What: err.Error(), Cure: again}}}
	}
	var lacks []string
	for _, p := range parts {
		had, err := d.has(p)
		if err != nil {
			what, cure, _ := strings.Cut(err.Error(), "; correct")
			return Status{Problems: []setup.Problem{{What: what, Cure: "correct" + cure}}}
		}
		if had && !slices.Contains(s.Parts, p.what) {
			s.Parts = append(s.Parts, p.what)
		}
		before, after, _ := d.try(p.path, p.put)
		switch {
		case !had && p.what != stopHook:
			lacks = append(lacks, fmt.Sprintf("%s lacks the %s", p.path, p.what))
		case had && before != after && s.Program != "":
			lacks = append(lacks, fmt.Sprintf("the %s in %s is out of date", p.what, p.path))
		case had:
			if why := d.switchedOff(name, p); why.What != "" && !slices.Contains(s.Problems, why) {
				s.Problems = append(s.Problems, why)
			}
		}
	}
	if len(s.Parts) > 0 && len(lacks) > 0 {
		s.Problems = append(s.Problems, setup.Problem{What: strings.Join(lacks, ", and "), Cure: again})
	}
	return s
}

// switchedOff says why a CLI would not run a hook that its settings have.
func (d *draft) switchedOff(name string, p part) (why setup.Problem) {
	hook, ok := p.edit.(jsonHook)
	if !ok {
		return why
	}
	text, _ := d.read(p.path)
	_, _ = editJSON(text, func(root node) error {
		switch {
		case root.get("disableAllHooks").is(true):
			why = setup.Problem{What: "its hooks do not run, since " + p.path + " has disableAllHooks", Cure: "remove that setting"}
		case root.get("hooksConfig").get("enabled").is(false):
			why = setup.Problem{What: "its hooks do not run, since " + p.path + " has hooksConfig.enabled: false", Cure: "remove that setting"}
		case jsonItem{item: hook.handler.Command}.index(root.get("hooksConfig").get("disabled")) >= 0:
			why = setup.Problem{What: "the " + p.what + " is listed under hooksConfig.disabled in " + p.path, Cure: "take it off that list"}
		case name == "codex":
			why = d.untrusted(p, hook, root)
		}
		return nil
	})
	return why
}

// untrusted says why Codex would skip a hook, which it does in silence. Only its user can trust one.
func (d *draft) untrusted(p part, hook jsonHook, root node) setup.Problem {
	const cure = "start codex, type /hooks, and trust seconder's hooks"
	path := filepath.Join(filepath.Dir(p.path), "config.toml")
	text, _ := d.read(path)
	config, _ := readCodexConfig(text)
	if on := config.Features.Hooks; on != nil && !*on {
		return setup.Problem{What: "its hooks do not run, since " + path + " has features.hooks = false", Cure: "remove that setting"}
	}
	list, place, groupPlace := hook.find(root)
	event := map[string]string{"PreToolUse": "pre_tool_use", "Stop": "stop"}[hook.event]
	timeout := 600
	if given := list.at(place).get("timeout"); given.Value != nil {
		timeout, _ = strconv.Atoi(strings.TrimSpace(given.String()))
	}
	hash := codexHash(event, root.get("hooks").get(hook.event).at(groupPlace).get("matcher").text(), hook.handler.Command, timeout)
	// Codex resolves the links in a CODEX_HOME that it is given.
	resolved, _ := resolve(filepath.Dir(p.path))
	for _, dir := range []string{filepath.Dir(p.path), resolved} {
		switch state := config.Hooks.State[fmt.Sprintf("%s:%s:%d:%d", filepath.Join(dir, "hooks.json"), event, groupPlace, place)]; {
		case state.Enabled != nil && !*state.Enabled:
			return setup.Problem{What: "Codex skips the " + p.what + ", which is disabled", Cure: "start codex, type /hooks, and enable it"}
		case state.Trusted == hash:
			return setup.Problem{}
		case state.Trusted != "":
			return setup.Problem{What: "Codex skips the " + p.what + ", which has changed since you trusted it", Cure: cure}
		}
	}
	return setup.Problem{What: "Codex skips the " + p.what + " until you trust it", Cure: cure}
}

// codexHash is what Codex stores when its user trusts a hook: a digest of the hook as JSON with sorted keys.
func codexHash(event, matcher, command string, timeout int) string {
	identity := fmt.Sprintf(`{"event_name":%q,"hooks":[{"async":false,"command":%s,"timeout":%d,"type":"command"}]`, event, encode(command, "", ""), timeout)
	if matcher != "" {
		identity += `,"matcher":` + encode(matcher, "", "")
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(identity+"}")))
}
