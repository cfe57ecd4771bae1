package forge

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"seconder/internal/sys/stale"
)

// keep is how long an entry stays. One that is still wanted then costs a single request.
const keep = 14 * 24 * time.Hour

// cache keeps one credential's answers on disk. It only saves requests, so a fault in it is a miss.
type cache struct {
	dir, owner string

	mu     sync.Mutex
	pruned time.Time
}

func openCache(dir, base, identity string) cache {
	return cache{dir: dir, owner: base + "\n" + identity}
}

func (c *cache) path(key string) string {
	return filepath.Join(c.dir, fmt.Sprintf("%x", sha256.Sum256([]byte(c.owner+"\n"+key))))
}

func (c *cache) read(key string, into any) bool {
	content, err := os.ReadFile(c.path(key))
	if err != nil {
		return false
	}
	return json.Unmarshal(content, into) == nil
}

func (c *cache) write(key string, value any) {
	content, err := json.Marshal(value)
	if err != nil {
		return
	}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return
	}
	c.prune()
	_ = renameio.WriteFile(c.path(key), content, 0o600, renameio.WithTempDir(c.dir))
}

// prune takes every credential's old entries, since one that was replaced never comes back for its own.
func (c *cache) prune() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.pruned) < 24*time.Hour {
		return
	}
	c.pruned = time.Now()
	stale.Remove(c.dir, keep)
}
