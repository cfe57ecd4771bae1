package scripted

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"seconder/internal/core/record"
)

type packet struct {
	Token        string
	Files        []string
	OpenFindings []struct{ ID string } `json:"open_findings"`
}

type reply struct {
	Token      string              `json:"token"`
	Verdict    string              `json:"verdict"`
	Risk       string              `json:"risk,omitempty"`
	RiskReason string              `json:"risk_reason"`
	Summary    string              `json:"summary"`
	FilesRead  []string            `json:"files_read"`
	Findings   []record.Finding    `json:"findings"`
	Settled    []record.Settlement `json:"settled"`
}

// Review answers one call by the script in dir, and returns the exit code.
func Review(dir string) (int, error) {
	prompt, err := io.ReadAll(os.Stdin)
	if err != nil {
		return 0, err
	}
	var script Script
	if _, err := readJSON(filepath.Join(dir, ScriptFile), &script); err != nil {
		return 0, err
	}
	var p packet
	rawPacket, err := readJSON(os.Getenv("SECONDER_PACKET"), &p)
	if err != nil {
		return 0, fmt.Errorf("read SECONDER_PACKET: %w", err)
	}
	checkout, err := os.Getwd()
	if err != nil {
		return 0, err
	}
	n, err := save(dir, map[string]string{
		"prompt": string(prompt), "packet": rawPacket, "dir": checkout,
		"env": strings.Join(os.Environ(), "\n") + "\n", "pid": strconv.Itoa(os.Getpid()),
	})
	if err != nil {
		return 0, err
	}

	a := script.answer(n, string(prompt))
	if err := a.prepare(dir, callFolder(dir, n)); err != nil {
		return 0, err
	}
	text, err := a.text(p, string(prompt))
	fmt.Print(text)
	fmt.Fprint(os.Stderr, a.Stderr)
	if a.Fault == Exit {
		return 1, err
	}
	return 0, err
}

func readJSON(file string, into any) (string, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	return string(text), json.Unmarshal(text, into)
}

func (s Script) answer(call int, prompt string) Answer {
	if len(s.Answers) == 0 {
		return Answer{}
	}
	if a := s.Answers[min(call-s.After, len(s.Answers))-1]; strings.Contains(prompt, a.If) {
		return a
	}
	return Answer{}
}

// prepare does all that comes before the reply.
func (a Answer) prepare(dir, call string) error {
	if a.Run != "" {
		cmd := exec.Command("/bin/sh", "-c", a.Run)
		output, _ := cmd.CombinedOutput()
		output = fmt.Appendf(output, "exit %d\n", cmd.ProcessState.ExitCode())
		if err := os.WriteFile(filepath.Join(call, "output"), output, 0o644); err != nil {
			return err
		}
	}
	for awake := time.Now().Add(a.Sleep); time.Now().Before(awake) || a.WaitFor != "" && !exists(a.WaitFor); {
		if !exists(filepath.Join(dir, ScriptFile)) {
			return errors.New("the test has ended")
		}
		time.Sleep(10 * time.Millisecond)
	}
	if a.Fault == Write {
		return errors.Join(os.Chmod(".", 0o755), os.WriteFile("left-by-reviewer.txt", []byte("x"), 0o644))
	}
	return nil
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

func (a Answer) text(p packet, prompt string) (string, error) {
	if a.Fault == Echo {
		return prompt, nil
	}
	if a.Raw != nil {
		return strings.ReplaceAll(*a.Raw, "{token}", p.Token), nil
	}
	r := reply{
		Token: p.Token, Verdict: cmp.Or(a.Verdict, "approve"), RiskReason: cmp.Or(a.RiskReason, "scripted"), Summary: cmp.Or(a.Summary, "scripted"),
		FilesRead: []string{}, Findings: append([]record.Finding{}, a.Findings...), Settled: []record.Settlement{},
	}
	if a.Risk != "none" {
		r.Risk = cmp.Or(a.Risk, "low")
	}
	if a.Fault != Unread {
		r.FilesRead = append(r.FilesRead, p.Files...)
	}
	if a.Settle {
		for _, f := range p.OpenFindings {
			r.Settled = append(r.Settled, record.Settlement{Finding: f.ID, How: "guarded at the top of the function"})
		}
	}
	object, err := json.Marshal(r)
	return "My review:\n```json\n" + string(object) + "\n```\nAll done.\n", err
}
