package git

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// UsesLFS reports whether Git LFS is set up, and keeps files for this repository.
func (r *Repo) UsesLFS(ctx context.Context) (bool, error) {
	settings, err := r.settings(ctx, `^(lfs\.storage|filter\.lfs\.(clean|process))$`)
	if err != nil {
		return false, err
	}
	storage, filters := "lfs", false
	for _, s := range settings {
		if s.key == "lfs.storage" {
			storage = s.value
		} else {
			filters = true
		}
	}
	if !filepath.IsAbs(storage) {
		storage = filepath.Join(r.CommonDir, storage)
	}
	objects, _ := os.ReadDir(filepath.Join(storage, "objects"))
	return filters && len(objects) > 0, nil
}

// FindLFS returns an error with the cure when git cannot run LFS.
func (r *Repo) FindLFS(ctx context.Context) error {
	if _, err := exec.LookPath("git-lfs"); err == nil {
		return nil
	}
	if _, err := r.run(ctx, "lfs", "version"); err != nil {
		return errors.New("this repository has files in Git LFS, and git-lfs is not on PATH; install it, or remove filter.lfs from git's configuration")
	}
	return nil
}

// UploadLFS sends the large files of a push, given what git gave the pre-push hook. It returns what LFS said.
func (r *Repo) UploadLFS(ctx context.Context, remote, url, input string) (string, error) {
	if err := r.FindLFS(ctx); err != nil {
		return "", err
	}
	said, err := r.feed(ctx, input, "lfs", "pre-push", "--", remote, url)
	if err != nil {
		err = fmt.Errorf("%w; push again when git lfs push works", err)
	}
	return strings.TrimSpace(said), err
}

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
