package agenthook

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"seconder/internal/ui/cmdline"
)

// gemini is the one agent whose shell runs no git hooks.
const gemini = "gemini"

// Event is what an agent CLI tells a hook.
type Event struct {
	Agent   string
	Session string
	Dir     string
	// Command is a shell tool's line, and Files are those that an editing tool would change.
	Command string
	Files   []string
	// At is when Gemini set about a call that it may run side by side with others.
	At time.Time
	// Continued is set when a stop hook has already kept the agent going.
	Continued bool
}

// payload has the fields of all five CLIs. The plugin for opencode sends Claude's.
type payload struct {
	Session    string          `json:"session_id"`
	SessionID  string          `json:"sessionId"`
	Dir        string          `json:"cwd"`
	Tool       string          `json:"tool_name"`
	ToolName   string          `json:"toolName"`
	Input      json.RawMessage `json:"tool_input"`
	Args       json.RawMessage `json:"toolArgs"`
	Timestamp  json.RawMessage `json:"timestamp"`
	StopActive bool            `json:"stop_hook_active"`
}

type toolInput struct {
	Command   *string `json:"command"`
	DirPath   string  `json:"dir_path"`
	Workdir   string  `json:"workdir"`
	Path      string  `json:"path"`
	FilePath  string  `json:"file_path"`
	FileCamel string  `json:"filePath"`
	PatchText string  `json:"patchText"`
	Patch     string  `json:"input"`
	Alone     bool    `json:"wait_for_previous"`
}

// ReadEvent reads a hook's input. ofTool says that it must be about a tool call.
func ReadEvent(agent string, input io.Reader, ofTool bool) (Event, error) {
	e, err := readEvent(agent, input, ofTool)
	if err != nil {
		return e, fmt.Errorf("this is not what %s gives this hook: %w; run seconder init --agent %s again, or upgrade seconder", agent, err, agent)
	}
	return e, nil
}

func readEvent(agent string, input io.Reader, ofTool bool) (Event, error) {
	p, err := readPayload(input)
	if err != nil {
		return Event{}, err
	}
	e := Event{Agent: agent, Session: cmp.Or(p.Session, p.SessionID), Dir: p.Dir, Continued: p.StopActive}
	if !filepath.IsAbs(e.Dir) {
		here, err := os.Getwd()
		if err != nil {
			return e, err
		}
		e.Dir = filepath.Join(here, e.Dir)
	}
	if !ofTool {
		return e, nil
	}
	return e, e.readTool(p)
}

// readPayload reads no further than the end of the object, since a CLI may leave the input open until it has its answer.
func readPayload(input io.Reader) (p payload, err error) {
	text := bufio.NewReader(input)
	first := ' '
	for err == nil && (unicode.IsSpace(first) || first == '\uFEFF') {
		first, _, err = text.ReadRune()
	}
	if first != '{' {
		return p, errors.New("it is no JSON object")
	}
	err = json.NewDecoder(io.MultiReader(strings.NewReader("{"), text)).Decode(&p)
	return p, err
}

func (e *Event) readTool(p payload) error {
	tool := strings.ToLower(cmp.Or(p.Tool, p.ToolName))
	isShell := slices.Contains([]string{"bash", "run_shell_command"}, tool)
	if tool == "" {
		return errors.New("it names no tool")
	} else if !isShell && !slices.Contains([]string{"write", "edit", "multiedit", "create", "write_file", "replace", "apply_patch"}, tool) {
		return nil
	}
	raw := p.Input
	if raw == nil {
		raw = p.Args
	}
	// Copilot can give the arguments as one string: a patch, or JSON.
	var in toolInput
	if json.Unmarshal(raw, &in.Patch) == nil && tool != "apply_patch" {
		raw, in.Patch = []byte(in.Patch), ""
	}
	if in.Patch == "" {
		if err := json.Unmarshal(raw, &in); err != nil {
			return fmt.Errorf("the tool's input: %w", err)
		}
	}
	if in.Command != nil {
		e.Command = *in.Command
	} else if isShell {
		return errors.New("it has no command")
	}
	if !isShell {
		for _, file := range append(cmdline.Patched(cmp.Or(in.Patch, in.PatchText, e.Command)), in.Path, in.FilePath, in.FileCamel) {
			if file != "" {
				e.Files = append(e.Files, absolute(e.Dir, file))
			}
		}
		e.Command = ""
	}
	if e.Dir = absolute(e.Dir, cmp.Or(in.DirPath, in.Workdir)); e.Agent == gemini && !in.Alone {
		_ = json.Unmarshal(p.Timestamp, &e.At) // Without one, the call counts as alone.
	}
	return nil
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// answer has the fields that any of the five CLIs reads.
type answer struct {
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	permission
	Specific *permission `json:"hookSpecificOutput,omitempty"`
}

type permission struct {
	Event    string `json:"hookEventName,omitempty"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
}

// Deny tells the CLI not to run the tool. There is no answer that allows one, since that would skip
// the CLI's own question to its user.
func (e Event) Deny(out io.Writer, reason string) error {
	a := answer{Decision: "deny", Reason: reason}
	switch e.Agent {
	case "claude", "codex":
		a = answer{Specific: &permission{"PreToolUse", "deny", reason}}
	case "copilot":
		a = answer{permission: permission{Decision: "deny", Reason: reason}}
	}
	return json.NewEncoder(out).Encode(a)
}

// Continue tells the CLI to give the agent another turn.
func (Event) Continue(out io.Writer, reason string) error {
	return json.NewEncoder(out).Encode(answer{Decision: "block", Reason: reason})
}
