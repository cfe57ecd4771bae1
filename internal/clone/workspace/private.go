package workspace

import (
	"context"
	"path/filepath"
	"slices"

	"seconder/internal/core/record"
	"seconder/internal/sys/git"
	"seconder/internal/sys/private"
)

// keepPrivate leaves the gate's state to its owner, unless the repository is shared. The state can hold copies of files
// that only they may read. Once that is done it costs no git process.
func keepPrivate(ctx context.Context, repo *git.Repo) error {
	dir, ledger := StateDir(repo), ledgerFile(repo.CommonDir)
	if !slices.ContainsFunc([]string{dir, ledger}, private.Exposed) {
		return nil
	}
	shared, err := repo.IsShared(ctx)
	if err != nil {
		return err
	}
	if shared {
		return nil
	}
	// The gate must still decide where no mode can be set, as in a sandbox or on a Windows drive. The doctor reports that.
	_ = private.Restrict(ledger, ledger+"-journal", filepath.Join(dir, "store.git"), filepath.Join(dir, "checks"), dir)
	return nil
}

// Untracked returns the files that a change has from the working tree, and that git does not track.
func (w *Workspace) Untracked(ctx context.Context, p record.Proposal) ([]string, error) {
	if !p.Dirty {
		return nil, nil
	}
	return w.Repo.Untracked(ctx)
}
