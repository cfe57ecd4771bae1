// Package stale clears old entries out of a folder that would otherwise grow for ever.
package stale

import (
	"os"
	"path/filepath"
	"time"
)

// Remove takes out of a folder whatever was last changed longer ago than age. What it cannot remove does no harm.
func Remove(dir string, age time.Duration) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > age {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}
