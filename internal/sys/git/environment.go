package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// pinned is an environment in which no setting of the user or the machine changes what git prints.
func pinned() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=/dev/null",
		"GIT_ATTR_NOSYSTEM=1", "GIT_NO_REPLACE_OBJECTS=1", "GIT_LITERAL_PATHSPECS=1",
		// The user's commit graph is a cache that could name other parents than the commits do.
		"GIT_CONFIG_PARAMETERS='core.commitGraph=false' 'core.attributesFile=/dev/null'"}
}

// at returns the environment in which git sees the kept, borrowed and scratch objects.
// Git writes to scratch space once that exists.
func (s *Store) at() execEnv {
	p := execEnv{dir: s.gitDir, env: pinned()}.with("GIT_DIR=" + s.gitDir)
	if s.shallow != "" {
		p = p.with("GIT_SHALLOW_FILE=" + s.shallow)
	}
	if s.scratch == "" {
		return p.with(alternates(s.borrowed...))
	}
	return p.with("GIT_OBJECT_DIRECTORY="+filepath.Join(s.scratch, "objects"), alternates(s.sources()...))
}

func alternates(dirs ...string) string {
	return "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + quoteAll(dirs, ":")
}

func quoteAll(paths []string, separator string) string {
	quoted := make([]string, len(paths))
	for i, path := range paths {
		quoted[i] = quote(path)
	}
	return strings.Join(quoted, separator)
}

// quote writes a path as git's C-style string.
func quote(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(path) + `"`
}

// locators are the variables by which git, or a hook's parent, points at one repository.
func locators() []string {
	return []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"}
}

// Elsewhere returns env without the variables that would lead git back to the user's repository.
func Elsewhere(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(locators(), name)
	})
}
