// Package stale clears old entries out of a folder that would otherwise grow for ever.
package stale

import (
	"os"
	"path/filepath"
	"time"
)

// Remove takes out of a folder whatever was last changed longer ago than age. What it cannot remove does no harm.
func Remove(dir string, age time.Duration) {
	RemoveSome(dir, time.Now().Add(-age), func(string) bool { return true })
}

// RemoveSome does the same for the unwanted entries that were last changed before a time.
func RemoveSome(dir string, before time.Time, unwanted func(name string) bool) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			continue
		}
		if info.ModTime().Before(before) && unwanted(entry.Name()) {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}
