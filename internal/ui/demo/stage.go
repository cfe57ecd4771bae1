package demo

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The repositories on the stage.
const (
	remote   = "shop.git"
	author   = "shop"
	teammate = "teammate"
)

const (
	gitConfig = "[user]\nname = Demo\nemail = demo@example.invalid\n[color]\npush = never\n" +
		"[maintenance]\nauto = false\n[receive]\nautogc = false\n"
	// "by" keeps the gate from looking for any other reviewer.
	userConfig = "by: [scripted]\nreviewers:\n  scripted: {command: [seconder, demo, " + ReviewerCommand + "], vendor: demo}\n"
)

// stage is a scratch machine. After its first error it does nothing, so that a scene reads straight through.
type stage struct {
	root  string
	env   []string
	width int
	shown []Command
	err   error
}

// newStage takes nothing from the caller's environment: no agent CLI is on its PATH, and no
// configuration of the user or of the system is in reach.
func newStage(width int) (*stage, error) {
	unusable := fmt.Errorf("%q cannot be on PATH; set TMPDIR to another folder", os.TempDir())
	temp, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, unusable
	}
	if strings.ContainsAny(temp, ":\n") {
		return nil, unusable
	}
	root, err := os.MkdirTemp(temp, "seconder-demo-")
	if err != nil {
		return nil, fmt.Errorf("%w; set TMPDIR to a folder that can be written", err)
	}
	s := &stage{root: root, width: width}
	s.env = []string{"HOME=" + root, "XDG_CONFIG_HOME=" + s.path("config"), "XDG_CACHE_HOME=" + s.path("cache"), "TMPDIR=" + root,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1", "LC_ALL=C", "TERM=xterm-256color", "PATH=" + s.path("bin")}
	err = errors.Join(s.put("config/git/config", gitConfig), s.put("config/seconder/config.yml", userConfig), s.fillPath())
	if err != nil {
		return nil, errors.Join(err, s.remove())
	}
	return s, nil
}

// fillPath offers this program, git, and what the hooks' scripts call.
func (s *stage) fillPath() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.Mkdir(s.path("bin"), 0o755); err != nil {
		return err
	}
	for _, name := range []string{"git", "cat", "grep"} {
		program, err := exec.LookPath(name)
		if err != nil {
			return fmt.Errorf("%s is not on PATH; install it", name)
		}
		if name == "git" {
			program = s.realGit(program)
		}
		if err := os.Symlink(program, s.path("bin", name)); err != nil {
			return err
		}
	}
	return os.Symlink(self, s.path("bin", "seconder"))
}

// realGit looks behind a wrapper, which may need more of PATH than the stage has.
func (s *stage) realGit(found string) string {
	cmd := exec.Command(found, "--exec-path")
	cmd.Dir = s.root
	cmd.Env = append(slices.Clone(s.env), "PATH="+os.Getenv("PATH"))
	out, err := cmd.Output()
	if err != nil {
		return found
	}
	program, err := exec.LookPath(strings.TrimSpace(string(out)) + "/git")
	if err != nil {
		return found
	}
	return program
}

func (s *stage) path(names ...string) string {
	return filepath.Join(s.root, filepath.Join(names...))
}

func (s *stage) put(name, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(s.path(name)), 0o755), os.WriteFile(s.path(name), []byte(text), 0o644))
}

// remove tries more than once, since the last review's runner may still be tidying up.
func (s *stage) remove() error {
	var err error
	for range 20 {
		err = os.RemoveAll(s.root)
		if err == nil {
			return nil
		}
		time.Sleep(50 * time.Millisecond)
	}
	return fmt.Errorf("the demo cannot clean up: %w; delete %s", err, s.root)
}
