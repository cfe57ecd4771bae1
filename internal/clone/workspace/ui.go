package workspace

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

func (w *Workspace) uiFile() string { return filepath.Join(StateDir(w.Repo), "ui") }

// AnnounceUI leaves the address of a running seconder ui in a file, which stays locked until end is
// called. Where that fails, or another has the lock, messages only go without a link to this one.
func (w *Workspace) AnnounceUI(address string) (end func()) {
	lock := flock.New(w.uiFile())
	if free, _ := lock.TryLock(); free {
		_ = os.WriteFile(w.uiFile(), []byte(address), 0o600)
	}
	return func() { _ = lock.Close() }
}

// uiAddress returns that of a running seconder ui, or nothing.
func (w *Workspace) uiAddress() string {
	lock := flock.New(w.uiFile(), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	if free, err := lock.TryRLock(); free || err != nil {
		return ""
	}
	address, _ := os.ReadFile(w.uiFile()) // The message then goes without a link.
	return string(address)
}
