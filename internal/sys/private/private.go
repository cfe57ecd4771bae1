// Package private keeps copies of unpublished code from the machine's other users.
package private

import (
	"errors"
	"io/fs"
	"os"
)

// others are the permissions of everyone but the owner.
const others = 0o077

// Exposed reports whether a file or a folder is there, and grants anything to others than its owner.
func Exposed(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	return info.Mode().Perm()&others != 0
}

// Restrict leaves each file or folder to its owner alone. Nothing in such a folder can be reached by others, whatever
// its own mode. A path at which there is nothing is passed over.
func Restrict(paths ...string) (failed error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			failed = errors.Join(failed, err)
			continue
		}
		if info.Mode().Perm()&others != 0 {
			failed = errors.Join(failed, os.Chmod(path, info.Mode()&^others))
		}
	}
	return failed
}
