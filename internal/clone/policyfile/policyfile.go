// Package policyfile reads a policy from disk, where it is only a draft. The policy in force is read from the target.
package policyfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"seconder/internal/core/policy"
	"seconder/internal/desk/facts"
)

// Draft is a policy file on disk. It rules nothing until it is on the target.
type Draft struct {
	Path  string
	Text  []byte
	Found bool
}

// Read reads any file as a policy. It stops just past the size that policy.Parse accepts.
func Read(path string) (Draft, error) {
	text, err := readLimited(path)
	if err != nil {
		return Draft{Path: path, Text: text}, fmt.Errorf("%w; the policy must be a file that you can read", err)
	}
	return Draft{Path: path, Text: text, Found: true}, nil
}

func readLimited(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, policy.MaxSize+1))
}

// Working reads the policy of the checkout at root, which may have none. It refuses a file
// that the gate would refuse or overlook once it is committed.
func Working(root string) (Draft, error) {
	d, err := Plain(root)
	if err != nil {
		return d, err
	}
	if !d.Found {
		return d, misnamed(root)
	}
	return d, nil
}

// Plain reads the policy of the checkout at root, and looks for no misnamed file.
// It follows no link, since a change can point one at a terminal or a pipe.
func Plain(root string) (Draft, error) {
	if root == "" {
		return Draft{}, fmt.Errorf("there is no working tree here to hold %s; name a checkout with -C DIR", policy.File)
	}
	d := Draft{Path: filepath.Join(root, policy.File)}
	info, err := os.Lstat(d.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return d, nil
	case err == nil && !info.Mode().IsRegular():
		return d, fmt.Errorf("%s is a link or a folder; make it a plain file", policy.File)
	}
	return Read(d.Path)
}

func misnamed(root string) error {
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		switch strings.ToLower(entry.Name()) {
		case policy.File, ".seconder.yaml", policy.File + ".txt":
			return fmt.Errorf("the gate does not read %s; rename it to %s", entry.Name(), policy.File)
		}
	}
	return nil
}

// Differs says how a working copy departs from the policy in force, or returns "". Comments,
// layout and line ends are no difference.
func (d Draft) Differs(rules facts.Rules) string {
	parsed, err := policy.Parse(d.Text)
	switch {
	case err != nil:
		return "this checkout's " + policy.File + " is not the policy in force, and has a fault: " + err.Error()
	case rules.Fault == "" && parsed.YAML() == rules.YAML():
		return ""
	case !d.Found:
		return "this checkout has no " + policy.File + ", but the target's is in force"
	}
	return "this checkout's " + policy.File + " is not the policy in force; it takes effect once it is on the target"
}

// AsksForCommitGate reports whether the checkout's own copy of the policy would hold commits.
func AsksForCommitGate(root string) bool {
	d, _ := Plain(cmp.Or(root, "."))
	p, err := policy.Parse(d.Text)
	return err == nil && p.Gate.Commit && p.Mode == policy.Enforce
}
