package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// rule is one line of a .gitignore, as a glob over whole paths.
type rule struct {
	glob string
	// except is set for a line that starts with "!", which takes a match back.
	except bool
	// files and folders say what the glob may match.
	files, folders bool
}

func ruleOf(line string) rule {
	glob, except := strings.CutPrefix(line, "!")
	glob, foldersOnly := strings.CutSuffix(glob, "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	if strings.HasSuffix(glob, "/**") {
		glob += "/*" // what is inside the folder, not the folder itself
	}
	return rule{glob: strings.TrimPrefix(glob, "/"), except: except, files: !foldersOnly, folders: true}
}

// matches follows git: the last rule that fits decides, and a matched folder takes all that is in it.
func matches(rules []rule, path string) bool {
	for end := range len(path) + 1 {
		isFile := end == len(path)
		if !isFile && path[end] != '/' {
			continue
		}
		for _, r := range slices.Backward(rules) {
			applies := (isFile && r.files) || (!isFile && r.folders)
			if !applies || !match(r.glob, path[:end]) {
				continue
			}
			if !r.except {
				return true
			}
			break
		}
	}
	return false
}

// checkPathGlob refuses a glob that is malformed, or that could never match a path in git.
func checkPathGlob(glob string) error {
	body := strings.Trim(strings.TrimPrefix(glob, "!"), "/")
	parts := strings.Split(body, "/")
	switch {
	case !doublestar.ValidatePattern(body):
		return badGlob(glob)
	case slices.Contains(parts, "") || slices.Contains(parts, ".") || slices.Contains(parts, ".."):
		return fmt.Errorf("%q matches no path; start with / for the top of the repository, and leave out ./ and ../", glob)
	case hasNeedlessEscape(body):
		return fmt.Errorf("%q has a backslash that escapes nothing; separate folders with /", glob)
	}
	return nil
}

func hasNeedlessEscape(glob string) bool {
	for i := 0; i < len(glob)-1; i++ {
		if glob[i] == '\\' {
			i++
			if !strings.ContainsRune(`\*?[]{}!#, `, rune(glob[i])) {
				return true
			}
		}
	}
	return false
}

func checkBranchGlob(glob string) error {
	name := strings.TrimPrefix(glob, heads)
	switch {
	case !doublestar.ValidatePattern(name):
		return badGlob(glob)
	case strings.HasPrefix(name, "refs/"):
		return fmt.Errorf("%q is not a branch; write a name such as release/*", glob)
	case strings.HasPrefix(name, "!"):
		return errors.New("! does not work for branches; list the ones to gate")
	case strings.ContainsAny(name, " \t~:\\") || slices.Contains(strings.Split(name, "/"), ""):
		return fmt.Errorf("%q matches no branch; write a name such as release/*", glob)
	}
	return nil
}

func badGlob(glob string) error {
	return fmt.Errorf(`%q is not a valid glob; close each [ and {, or put \ before it`, glob)
}

// match is how every glob of the policy is applied. An accented letter is one character or two,
// depending on the system where it was typed, and the two spellings look the same.
func match(glob, name string) bool {
	return doublestar.MatchUnvalidated(norm.NFC.String(glob), norm.NFC.String(name))
}
