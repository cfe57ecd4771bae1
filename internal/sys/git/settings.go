package git

import (
	"context"
	"os"
	"slices"
	"strings"
)

type setting struct{ key, value string }

// settings returns the settings whose keys match a regular expression, weakest first.
func (p execEnv) settings(ctx context.Context, keys string) ([]setting, error) {
	out, err := p.run(ctx, "config", "-z", "--get-regexp", keys)
	if exitCode(err) == 1 {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var found []setting
	for entry := range strings.SplitSeq(strings.TrimSuffix(out, "\x00"), "\x00") {
		key, value, _ := strings.Cut(entry, "\n")
		found = append(found, setting{key, value})
	}
	return found, nil
}

// Alias returns what a git alias may stand for in a folder, which need not be in a repository. That is two
// definitions where versions of git disagree, since only newer ones read alias.NAME.command.
func Alias(ctx context.Context, dir, name string) []string {
	all, _ := execEnv{dir: dir, env: Elsewhere(os.Environ())}.settings(ctx, `^alias\.`)
	var older, newer string
	for _, s := range all {
		switch {
		case strings.EqualFold(s.key, "alias."+name):
			older, newer = s.value, s.value
		case s.key == "alias."+name+".command" || strings.EqualFold(s.key, "alias.."+name):
			newer = s.value
		}
	}
	return slices.DeleteFunc(slices.Compact([]string{newer, older}), func(text string) bool { return text == "" })
}
