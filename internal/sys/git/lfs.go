package git

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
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
		return errors.New("this repository has files in Git LFS, and git-lfs is not on PATH; " +
			"install it, or remove filter.lfs from git's configuration")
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
	file, err := os.Open(s.lfsPath(sum))
	if err != nil {
		return nil
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit))
	if err != nil {
		return nil
	}
	actual := sha256.Sum256(data)
	if hex.EncodeToString(actual[:]) != sum {
		return nil
	}
	return data
}

// lfsPath returns where the user's repository keeps the content with a SHA-256.
func (s *Store) lfsPath(sum string) string {
	return filepath.Join(filepath.Dir(s.userObjects()), "lfs", "objects", sum[:2], sum[2:4], sum)
}

// LargeFile returns the start of the content that an LFS pointer stands for, or "" if the user's repository lacks it.
func (s *Store) LargeFile(sum string, limit int64) (string, error) {
	file, err := os.Open(s.lfsPath(sum))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limit))
	return string(content), err
}
