package setup

import (
	"os"
	"path/filepath"
	"strings"
)

// Program returns the path by which hooks and agents should call this program. A package or version manager keeps
// each release in a folder of its own, so the link or the shim that leads here is what outlasts an upgrade.
func Program() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	var ways []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) {
			ways = append(ways, filepath.Join(dir, "seconder"))
		}
	}
	if strings.Contains(os.Args[0], "/") {
		if typed, err := filepath.Abs(os.Args[0]); err == nil {
			ways = append(ways, typed)
		}
	}
	return lasting(self, ways), nil
}

// lasting returns the first of ways that leads to self through a link or a shim, or else self.
func lasting(self string, ways []string) string {
	file, err := filepath.EvalSymlinks(self)
	if err != nil {
		return self
	}
	for _, way := range ways {
		resolved, err := filepath.EvalSymlinks(way)
		if err != nil {
			continue
		}
		isLink := resolved == file && way != file
		if isLink || isShim(way, file) {
			return way
		}
	}
	return self
}

// isShim knows the layout of asdf, mise and their like, whose folder of shims lies beside the releases.
func isShim(way, file string) bool {
	shims := filepath.Dir(way)
	if filepath.Base(shims) != "shims" || !runnable(way) {
		return false
	}
	manager, err := filepath.EvalSymlinks(filepath.Dir(shims))
	if err != nil {
		return false
	}
	return strings.HasPrefix(file, manager+"/")
}
