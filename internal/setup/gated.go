package setup

import (
	"path/filepath"
	"slices"
	"strings"
)

// Gated reports whether init ran in the repository with this common git folder, and uninstall has
// not since. It stays true while another tool has displaced the hooks, and it runs no git.
func Gated(commonDir string) bool {
	for _, dir := range []string{"hooks", ownName} {
		for _, h := range allHooks() {
			for _, suffix := range []string{"", ".legacy", ".old"} {
				if isOurs(filepath.Join(commonDir, dir, h.name+suffix)) {
					return true
				}
			}
		}
	}
	return false
}

// Guards reports whether the hooks depend on a path, given from the common git folder: a folder that
// holds them, a script of seconder's or one that calls it, or the configuration that points at them.
func Guards(path string) bool {
	top, rest, _ := strings.Cut(strings.ToLower(path), "/")
	name := strings.TrimSuffix(rest, ".legacy")
	return top == ownName || (top == "hooks" && named(allHooks(), name)) || (rest == "" && slices.Contains([]string{"hooks", "config"}, top))
}
