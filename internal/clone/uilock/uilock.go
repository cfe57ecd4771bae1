// Package uilock lets a clone's other commands find its running seconder ui. The address is in a file
// that the ui keeps locked, so the address of one that has died is never taken for live.
package uilock

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

func file(stateDir string) string { return filepath.Join(stateDir, "ui") }

// Announce leaves the address of a running ui in a clone's state folder until end is called.
// If that fails, or another ui has the lock, messages only go without a link to this one.
func Announce(stateDir, address string) (end func()) {
	lock := flock.New(file(stateDir))
	if free, _ := lock.TryLock(); free {
		_ = os.WriteFile(file(stateDir), []byte(address), 0o600)
	}
	return func() { _ = lock.Close() }
}

// Address returns the address of a clone's running ui, or "" if none runs.
func Address(stateDir string) string {
	lock := flock.New(file(stateDir), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	if err != nil {
		return ""
	}
	if free {
		return ""
	}
	address, _ := os.ReadFile(file(stateDir)) // The message then goes without a link.
	return string(address)
}
