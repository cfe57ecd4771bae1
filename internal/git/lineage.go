package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// Lineage is Between for long histories: in no order, and with only each commit's tree and parents.
func (s *Store) Lineage(ctx context.Context, head string, excluded ...string) (map[string]Commit, error) {
	out, err := s.at().feed(ctx, revisions([]string{head}, excluded), "rev-list", "--format=%T %P", "--stdin")
	commits := make(map[string]Commit, len(out)/130)
	for entry := range strings.SplitSeq(out, "commit ") {
		if ids := strings.Fields(entry); len(ids) >= 2 {
			commits[ids[0]] = Commit{ID: ids[0], Tree: ids[1], Parents: ids[2:]}
		}
	}
	return commits, err
}

// Memo returns what was last saved under a name, or nothing.
func (s *Store) Memo(name string) []byte {
	content, _ := os.ReadFile(filepath.Join(s.gitDir, name+".memo")) // The caller works it out again.
	return content
}

// SaveMemo keeps something that can be worked out again, if the store can be written.
func (s *Store) SaveMemo(name string, content []byte) {
	_ = renameio.WriteFile(filepath.Join(s.gitDir, name+".memo"), content, 0o644) // Losing it only costs time.
}
