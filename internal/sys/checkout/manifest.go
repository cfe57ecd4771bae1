package checkout

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// entry is what lstat says of one path. No process can set ctime, so it shows a write that was undone.
type entry struct {
	mode         uint64
	inode        uint64
	size         int64
	mtime, ctime int64
}

// manifest holds every path of a checkout, with its folders and .git.
// Git's own status misses most kinds of write, and would run a command that the reviewer configured.
type manifest map[string]entry

func lstat(path string) (entry, error) {
	var st unix.Stat_t
	if err := unix.Lstat(path, &st); err != nil {
		return entry{}, &fs.PathError{Op: "lstat", Path: path, Err: err}
	}
	return entry{mode: uint64(st.Mode), inode: st.Ino, size: st.Size, mtime: st.Mtim.Nano(), ctime: st.Ctim.Nano()}, nil
}

func scan(dir string) (manifest, error) {
	m := manifest{}
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, err := filepath.Rel(dir, path)
		if err != nil {
			return err
		}
		m[name], err = lstat(path)
		return err
	})
	return m, err
}

func (m manifest) paths() []string { return slices.Sorted(maps.Keys(m)) }

func (m manifest) digest() string {
	sum := sha256.New()
	for _, path := range m.paths() {
		sum.Write(fmt.Appendf(nil, "%s\x00%v", path, m[path]))
	}
	return hex.EncodeToString(sum.Sum(nil))
}

func (m manifest) newest() (ctime int64) {
	for _, e := range m {
		ctime = max(ctime, e.ctime)
	}
	return ctime
}

// compare lists the differences. A changed folder is named only when nothing else explains it.
func (m manifest) compare(now manifest) []string {
	var files, folders []string
	for _, path := range now.paths() {
		switch before, known := m[path]; {
		case !known:
			files = append(files, fmt.Sprintf("%q was added", path))
		case before == now[path]:
		case before.mode&unix.S_IFMT == unix.S_IFDIR:
			folders = append(folders, fmt.Sprintf("folder %q was changed", path))
		default:
			files = append(files, fmt.Sprintf("%q was changed", path))
		}
	}
	for _, path := range m.paths() {
		if _, kept := now[path]; !kept {
			files = append(files, fmt.Sprintf("%q was removed", path))
		}
	}
	if len(files) > 0 {
		return files
	}
	return folders
}
