package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"seconder/internal/sys/git"
)

// RemoveIdleNote deletes a file that seconder 0.1.0 kept. Its commit-msg script, which stays until the
// next init, skips the commit gate while the ref in that file stands still. So the file must be gone
// before anything makes another ref the target.
func RemoveIdleNote(repo *git.Repo) error {
	err := os.Remove(filepath.Join(StateDir(repo), "commit-gate-idle"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
