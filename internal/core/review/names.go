package review

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"seconder/internal/core/patch"
)

// storable returns text in a form that JSON keeps.
func storable(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return patch.Escape(text)
}

// oneLine is patch.Escape for a path or a title, where a line feed would start a new entry.
func oneLine(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(patch.Escape(text), "\n", `\x0a`), "\t", `\x09`)
}

// spellings returns the paths that a reviewer may mean by name, the likeliest first: it may have
// copied git's quotes or prefixes, or the path of its checkout.
func spellings(name string) []string {
	names := []string{name}
	name = strings.TrimSpace(name)
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = unquoted
	}
	names = append(names, name)
	first, rest, found := strings.Cut(name, "/")
	switch first {
	case ".", "a", "b":
		names = append(names, rest)
	case "":
		// The path is absolute, so each of its tails may be the path in the repository.
		for found && len(names) < 32 {
			names = append(names, rest)
			_, rest, found = strings.Cut(rest, "/")
		}
	}
	return names
}

// pathSet maps each path, as a prompt spells it, to the path itself.
type pathSet map[string]string

func (s pathSet) add(path string) { s[oneLine(path)] = path }

// resolve returns the one path that a reviewer means by name.
func (s pathSet) resolve(name string) (string, bool) {
	for _, spelling := range spellings(name) {
		if path, ok := s[oneLine(spelling)]; ok {
			return path, true
		}
	}
	return "", false
}
