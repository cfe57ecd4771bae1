package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Packs hands over each pack that the store keeps.
func (s *Store) Packs(each func(io.Reader) error) error {
	dir := filepath.Join(s.kept(), "pack")
	entries, err := os.ReadDir(dir)
	if err != nil {
		return fmt.Errorf("read the gate's store: %w", err)
	}
	// All are opened first, so that none is lost when another process joins them.
	var packs []*os.File
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "pack-") || !strings.HasSuffix(entry.Name(), ".pack") {
			continue
		}
		pack, err := os.Open(filepath.Join(dir, entry.Name()))
		if errors.Is(err, fs.ErrNotExist) {
			return errors.New("another process is tidying the gate's store; try again")
		}
		if err != nil {
			return fmt.Errorf("read the gate's store: %w", err)
		}
		defer pack.Close()
		packs = append(packs, pack)
	}
	for _, pack := range packs {
		if err := each(pack); err != nil {
			return err
		}
	}
	return nil
}

// Verify returns an error if Install would refuse a pack, and keeps nothing.
func (s *Store) Verify(ctx context.Context, pack io.Reader) error {
	dir, err := os.MkdirTemp(s.kept(), "tmp_incoming-")
	if err != nil {
		return fmt.Errorf("write to the gate's store: %w", err)
	}
	defer os.RemoveAll(dir)
	return s.at().stream(ctx, pack, io.Discard, "index-pack", "--stdin", filepath.Join(dir, "checked.pack"))
}
