// Package scripted is a command reviewer that does what a test tells it to, and keeps what it was sent.
// The test and the reviewer share one folder.
package scripted

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"seconder/internal/core/record"
)

// ScriptFile is the name of the Script in the folder.
const ScriptFile = "script.json"

// Script answers the calls that follow the first After.
type Script struct {
	After   int
	Answers []Answer
}

// Fault is a way to misbehave.
type Fault string

// The faults.
const (
	Exit   Fault = "exit"   // reply, then exit 1
	Echo   Fault = "echo"   // print the prompt and nothing else
	Unread Fault = "unread" // claim to have read no file
	Write  Fault = "write"  // leave a file in the checkout
)

// Answer is what the reviewer does in one call. The zero value approves at low risk.
type Answer struct {
	Verdict string
	// Risk "none" is left out of the reply.
	Risk       string
	RiskReason string
	Summary    string
	Findings   []record.Finding
	// Settle names every open finding as settled.
	Settle bool
	// Raw is printed in place of a reply, with the run's token for each "{token}".
	Raw    *string
	Stderr string
	Fault  Fault

	// If limits all of the answer to prompts that hold this text. Others are approved.
	If string
	// Before it answers, the reviewer runs the shell command Run in its checkout, sleeps for Sleep,
	// and waits until the file WaitFor exists.
	Run     string
	Sleep   time.Duration
	WaitFor string
}

// Call is the folder of one call. It holds the files prompt, packet, env, dir and pid, and after
// an answer with Run also output, which ends with the line "exit N".
type Call string

// Read returns one of the call's files, or "" when it is not there.
func (c Call) Read(name string) string {
	text, _ := os.ReadFile(filepath.Join(string(c), name))
	return string(text)
}

// Prompt returns what the reviewer read on stdin.
func (c Call) Prompt() string { return c.Read("prompt") }

// Calls returns the calls saved in dir, oldest first.
func Calls(dir string) ([]Call, error) {
	var calls []Call
	for {
		next := callFolder(dir, len(calls)+1)
		if _, err := os.Stat(next); errors.Is(err, fs.ErrNotExist) {
			return calls, nil
		} else if err != nil {
			return nil, err
		}
		calls = append(calls, Call(next))
	}
}

func callFolder(dir string, n int) string { return filepath.Join(dir, strconv.Itoa(n)) }

// save stores a call under the next free number. It appears whole, also when calls overlap.
func save(dir string, files map[string]string) (int, error) {
	draft, err := os.MkdirTemp(dir, "draft-")
	if err != nil {
		return 0, err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(draft, name), []byte(text), 0o644); err != nil {
			return 0, err
		}
	}
	for n := 1; ; n++ {
		if err := os.Rename(draft, callFolder(dir, n)); !errors.Is(err, fs.ErrExist) {
			return n, err
		}
	}
}
