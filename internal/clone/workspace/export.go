package workspace

import (
	"context"
	"io"
	"slices"

	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/backup"
	"seconder/internal/sys/archive"
)

// Export writes the project's ledger. With local, that is the one in this clone even if it uses a server.
func (w *Workspace) Export(ctx context.Context, local bool, to io.Writer) error {
	if w.Server == nil {
		return backup.Keeper{Desk: w.Local}.Export(ctx, to)
	}
	if !local {
		return w.Server.Export(ctx, to)
	}
	own, err := desk.Open(ctx, ledgerFile(w.Repo.CommonDir), w.Store, desk.Read)
	if err != nil {
		return err
	}
	defer own.Close()
	return backup.Keeper{Desk: own}.Export(ctx, to)
}

// Import takes an export into the ledger that is in this clone.
func (w *Workspace) Import(ctx context.Context, file *archive.File, restore bool) (backup.Imported, error) {
	// The file's name for the remote may mean nothing in this clone.
	target := func(ctx context.Context, theirs record.Target) (record.Target, error) {
		remotes, err := w.Repo.Remotes(ctx)
		if err != nil {
			return theirs, err
		}
		if slices.Contains(remotes, theirs.Remote) {
			return theirs, nil
		}
		return w.FindTarget(ctx, "", theirs.Branch, false)
	}
	return backup.Keeper{Desk: w.Local}.Import(ctx, w.Caller, backup.Import{File: file, Restore: restore, Target: target})
}
