package doctor

import (
	"context"

	"seconder/internal/clone/workspace"
	"seconder/internal/core/shell"
	"seconder/internal/sys/git"
	"seconder/internal/sys/private"
)

// privacy reports a state folder that opening the workspace could not close to other users.
func (e *exam) privacy(ctx context.Context, repo *git.Repo) {
	dir := workspace.StateDir(repo)
	if !private.Exposed(dir) {
		return
	}
	if shared, _ := repo.IsShared(ctx); !shared {
		e.advise("ledger", "its owner runs: chmod go= "+shell.Quote(dir), "other users can read the code in "+dir)
	}
}
