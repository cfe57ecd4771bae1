package agenthook

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/record"
	"seconder/internal/sys/git"
	"seconder/internal/sys/stale"
)

// memo is a file in which one of a session's hooks leaves word for the next. No memo admits anything.
type memo string

// memoLife is far longer than a session.
const memoLife = 30 * 24 * time.Hour

func (e Event) memo(repo *git.Repo, topic string) memo {
	name := record.DigestOf([]byte(strings.Join([]string{e.Agent, e.Session, repo.GitDir, topic}, "\x00")))
	return memo(filepath.Join(workspace.StateDir(repo), "memos", string(name[:24])))
}

func (m memo) read(into any) bool {
	text, err := os.ReadFile(string(m))
	if err != nil {
		return false
	}
	return json.Unmarshal(text, into) == nil
}

func (m memo) write(value any) error {
	dir := filepath.Dir(string(m))
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	stale.Remove(dir, memoLife)
	return renameio.WriteFile(string(m), text, 0o666)
}

func (m memo) forget() { os.Remove(string(m)) }
