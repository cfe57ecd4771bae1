package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"seconder/internal/clone/client"
	"seconder/internal/sys/git"
)

// idleFile names a tip of the target, and its ref, at which the policy has the commit gate off. While
// the ref stands there, the commit-msg hook's script does not start seconder. hook.sh knows the name too.
func idleFile(repo *git.Repo) string { return filepath.Join(StateDir(repo), "commit-gate-idle") }

// NoteIdle is for a caller to whom Rules has said that the commit gate is off. A server can change
// the target without this clone's knowledge, so its clients ask each time.
func (w *Workspace) NoteIdle(ctx context.Context) {
	ref := w.target.Tracking(w.target.Branch)
	note := w.refs[ref] + " " + ref + "\n"
	if was, _ := os.ReadFile(idleFile(w.Repo)); w.refs[ref] == "" || !w.writes || w.Local == nil || string(was) == note {
		return
	}
	_ = renameio.WriteFile(idleFile(w.Repo), []byte(note), 0o644) // Without it the next commit only takes longer.
	// A Retarget that has ended since the target was read could not remove this note.
	now, _ := w.Local.Target(ctx)
	if login, err := client.LoadLogin(StateDir(w.Repo)); now == nil || now.Tracking(now.Branch) != ref || login != nil || err != nil {
		os.Remove(idleFile(w.Repo))
	}
}

// Retarget must run whatever can make another ref the target. The note goes before, since the
// process may be killed, and again after, since a hook may have written it meanwhile.
func Retarget(repo *git.Repo, change func() error) error {
	forget := func() error {
		if err := os.Remove(idleFile(repo)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	if err := forget(); err != nil {
		return err
	}
	return cmp.Or(change(), forget())
}
