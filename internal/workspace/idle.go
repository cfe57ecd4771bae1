package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"seconder/internal/git"
)

// idleFile names a tip of the target, and its ref, at which the policy has the commit gate off. While
// the ref stands there, the commit-msg hook's script does not start seconder. hook.sh knows the name too.
func idleFile(repo *git.Repo) string { return filepath.Join(StateDir(repo), "commit-gate-idle") }

// NoteIdle is for a caller to whom Rules has said that the commit gate is off. A server can change
// the target without this clone's knowledge, so its clients ask each time.
func (w *Workspace) NoteIdle() {
	ref := w.target.Tracking(w.target.Branch)
	if tip := w.refs[ref]; tip != "" && w.writes && w.Local != nil {
		note := tip + " " + ref + "\n"
		if was, _ := os.ReadFile(idleFile(w.Repo)); string(was) != note {
			_ = renameio.WriteFile(idleFile(w.Repo), []byte(note), 0o644) // Without it the next commit only takes longer.
		}
	}
}

// ForgetIdle must come before whatever can make another ref the target.
func ForgetIdle(repo *git.Repo) error {
	if err := os.Remove(idleFile(repo)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
