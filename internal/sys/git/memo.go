package git

import (
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Memo returns what was last saved under a name, or nothing.
func (s *Store) Memo(name string) []byte {
	content, _ := os.ReadFile(filepath.Join(s.gitDir, name+".memo")) // The caller works it out again.
	return content
}

// SaveMemo keeps something that can be worked out again, if the store can be written.
func (s *Store) SaveMemo(name string, content []byte) {
	_ = renameio.WriteFile(filepath.Join(s.gitDir, name+".memo"), content, 0o644) // Losing it only costs time.
}
