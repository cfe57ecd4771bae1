package git

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
)

// LFSObject returns the content with a SHA-256 from the user's LFS folder. It returns nil if that is not there
// or is larger than limit, since nothing is fetched for it.
func (s *Store) LFSObject(sum string, limit int64) []byte {
	objects := s.borrowed[len(s.borrowed)-1]
	file, err := os.Open(filepath.Join(filepath.Dir(objects), "lfs", "objects", sum[:2], sum[2:4], sum))
	if err != nil {
		return nil
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit))
	if actual := sha256.Sum256(data); err != nil || hex.EncodeToString(actual[:]) != sum {
		return nil
	}
	return data
}
