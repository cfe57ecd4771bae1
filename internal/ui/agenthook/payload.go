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

	"seconder/internal/core/agents"
	"seconder/internal/ui/cmdline"
)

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

// skipsGitHooks reports whether the agent's shell runs no git hooks, so that these hooks must do their work.
func (e Event) skipsGitHooks() bool { return agents.Named(e.Agent).SkipsGitHooks }

// payload has the fields of all the CLIs. The plugin for opencode sends the fields that Claude Code does.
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
		return e, fmt.Errorf("this is not what %s gives this hook: %w; run seconder init --agent %s again, or upgrade seconder",
			agent, err, agent)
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
	err = e.readTool(p)
	return e, err
}

// readPayload reads no further than the end of the object, since a CLI may leave the input open until it has its answer.
func readPayload(input io.Reader) (payload, error) {
	text := bufio.NewReader(input)
	if firstMark(text) != '{' {
		return payload{}, errors.New("it is no JSON object")
	}
	var p payload
	err := json.NewDecoder(io.MultiReader(strings.NewReader("{"), text)).Decode(&p)
	return p, err
}

// firstMark reads past white space and a BOM. It returns the next character, or 0 if there is none.
func firstMark(text *bufio.Reader) rune {
	for {
		r, _, err := text.ReadRune()
		if err != nil {
			return 0
		}
		if !unicode.IsSpace(r) && r != '\uFEFF' {
			return r
		}
	}
}

func (e *Event) readTool(p payload) error {
	tool := strings.ToLower(cmp.Or(p.Tool, p.ToolName))
	if tool == "" {
		return errors.New("it names no tool")
	}
	isShell := slices.Contains([]string{"bash", "run_shell_command"}, tool)
	edits := slices.Contains([]string{"write", "edit", "multiedit", "create", "write_file", "replace", "apply_patch"}, tool)
	if !isShell && !edits {
		return nil
	}
	in, err := p.toolInput(tool)
	if err != nil {
		return fmt.Errorf("the tool's input: %w", err)
	}
	switch {
	case edits:
		e.Files = in.files(e.Dir)
	case in.Command == nil:
		return errors.New("it has no command")
	default:
		e.Command = *in.Command
	}
	e.Dir = absolute(e.Dir, cmp.Or(in.DirPath, in.Workdir))
	if e.skipsGitHooks() && !in.Alone {
		_ = json.Unmarshal(p.Timestamp, &e.At) // Without one, the call counts as alone.
	}
	return nil
}

func (p payload) toolInput(tool string) (toolInput, error) {
	raw := p.Input
	if raw == nil {
		raw = p.Args
	}
	// Copilot can give the arguments as one string: a patch, or JSON.
	var text string
	if err := json.Unmarshal(raw, &text); err == nil {
		if tool != "apply_patch" {
			raw = []byte(text)
		} else if text != "" {
			return toolInput{Patch: text}, nil
		}
	}
	var in toolInput
	err := json.Unmarshal(raw, &in)
	return in, err
}

// files returns the absolute paths of the files that an editing tool would change.
func (in toolInput) files(dir string) []string {
	patch := cmp.Or(in.Patch, in.PatchText)
	if patch == "" && in.Command != nil {
		patch = *in.Command
	}
	var files []string
	for _, file := range append(cmdline.Patched(patch), in.Path, in.FilePath, in.FileCamel) {
		if file != "" {
			files = append(files, absolute(dir, file))
		}
	}
	return files
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
