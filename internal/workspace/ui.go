package workspace

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

func (w *Workspace) pageFile() string { return filepath.Join(StateDir(w.Repo), "ui") }

// AnnouncePage leaves the address of a running seconder ui in a file, which stays locked until end is
// called. Where that fails, or another has the lock, messages only go without a link to this one.
func (w *Workspace) AnnouncePage(address string) (end func()) {
	lock := flock.New(w.pageFile())
	if free, _ := lock.TryLock(); free {
		_ = os.WriteFile(w.pageFile(), []byte(address), 0o600)
	}
	return func() { _ = lock.Close() }
}

// pageAddress returns that of a running seconder ui, or nothing.
func (w *Workspace) pageAddress() string {
	lock := flock.New(w.pageFile(), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	if free, err := lock.TryRLock(); free || err != nil {
		return ""
	}
	address, _ := os.ReadFile(w.pageFile()) // The message then goes without a link.
	return string(address)
}
