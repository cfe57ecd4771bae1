package server

import (
	"os"
	"path/filepath"
	"strings"

	"seconder/internal/sys/private"
)

// keepCachePrivate leaves each project's part of the cache to the server's user. The cache's own folder may be one that
// its admin uses for more, so its mode stays.
func keepCachePrivate(cache string) error {
	entries, _ := os.ReadDir(cache) // There is no cache until a project is opened.
	var projects []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), "-sha1") || strings.HasSuffix(entry.Name(), "-sha256") {
			projects = append(projects, filepath.Join(cache, entry.Name()))
		}
	}
	return private.Restrict(projects...)
}
