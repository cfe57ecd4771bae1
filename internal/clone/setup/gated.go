package setup

import (
	"os"
	"path/filepath"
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

// declinedName is a file in the common git folder that tells a gate which was taken away from one that was never set up.
const declinedName = "seconder-declined"

// Decline notes that this clone is meant to have no gate, until the next init.
func Decline(commonDir string) error {
	const text = "Written by seconder uninstall. seconder init removes it.\n"
	return os.WriteFile(filepath.Join(commonDir, declinedName), []byte(text), 0o644)
}

// Declined reports whether Decline was called since the last init.
func Declined(commonDir string) bool { return exists(filepath.Join(commonDir, declinedName)) }

// Guards reports whether the hooks depend on a path, given from the common git folder: a folder that
// holds them, one of seconder's scripts or one that calls it, or the configuration that points at them.
func Guards(path string) bool {
	top, rest, _ := strings.Cut(strings.ToLower(path), "/")
	switch top {
	case ownName:
		return true
	case "hooks":
		return rest == "" || named(allHooks(), strings.TrimSuffix(rest, ".legacy"))
	case "config":
		return rest == ""
	}
	return false
}
