package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

const heads = "refs/heads/"

// locks is the word in review.generated that stands for lockFiles.
const locks = "locks"

func lockFiles() []string {
	return []string{"go.sum", "go.work.sum", "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml",
		"bun.lock", "bun.lockb", "deno.lock", "Cargo.lock", "poetry.lock", "uv.lock", "pdm.lock", "Pipfile.lock", "pixi.lock",
		"Gemfile.lock", "composer.lock", "mix.lock", "pubspec.lock", "Podfile.lock", "Package.resolved", "packages.lock.json",
		"gradle.lockfile", "flake.lock", ".terraform.lock.hcl"}
}

// GatesBranch reports whether a full ref name matches one of branches. An entry may name the branch as a
// clone does, after origin, upstream or one of remotes.
// The target is gated whatever this says, and so is any branch under gate.push: all.
func (p Policy) GatesBranch(ref string, remotes ...string) bool {
	name, isBranch := strings.CutPrefix(ref, heads)
	return isBranch && slices.ContainsFunc(p.Branches, func(glob string) bool { return matchesBranch(glob, name, remotes) })
}

// matchesBranch tries the glob as it stands too, since a branch can really be named origin/develop.
func matchesBranch(glob, name string, remotes []string) bool {
	prefixes := []string{"", heads, "heads/"}
	for _, remote := range append([]string{"origin", "upstream"}, remotes...) {
		prefixes = append(prefixes, remote+"/", "remotes/"+remote+"/")
	}
	return slices.ContainsFunc(prefixes, func(prefix string) bool {
		rest, found := strings.CutPrefix(glob, prefix)
		return found && match(rest, name)
	})
}

// match is how every glob of the policy is applied. An accented letter is one character or two,
// depending on the system where it was typed, and the two spellings look the same.
func match(glob, name string) bool {
	return doublestar.MatchUnvalidated(norm.NFC.String(glob), norm.NFC.String(name))
}

// Spellings returns a path as it was typed, with its accents composed, and with them decomposed.
func Spellings(path string) []string {
	return slices.Compact([]string{path, norm.NFC.String(path), norm.NFD.String(path)})
}

// IsGenerated reports whether review.generated names the file.
func (p Policy) IsGenerated(path string) bool {
	var rules []rule
	for _, glob := range p.Review.Generated {
		if glob != locks {
			rules = append(rules, ruleOf(glob))
			continue
		}
		for _, name := range lockFiles() {
			rules = append(rules, rule{glob: "**/" + name, files: true})
		}
	}
	return matches(rules, path)
}

// The files in which a project lists what only looks like a secret. They are gitleaks' own.
const (
	SecretsConfig = ".gitleaks.toml" //nolint:gosec // It is the name of a file.
	SecretsIgnore = ".gitleaksignore"
)

// NeedsPerson reports whether the file is the policy, the review guide, a list of what is no secret, or one of risk.person_paths.
// Letter case is ignored, since many file systems ignore it.
func (p Policy) NeedsPerson(path string) bool {
	if strings.EqualFold(path, File) || strings.EqualFold(norm.NFC.String(path), norm.NFC.String(p.Review.Guide)) && path != "" {
		return true
	}
	if strings.EqualFold(path, SecretsConfig) || strings.EqualFold(path, SecretsIgnore) {
		return true
	}
	rules := make([]rule, len(p.Risk.PersonPaths))
	for i, glob := range p.Risk.PersonPaths {
		rules[i] = ruleOf(strings.ToLower(glob))
		// To git a submodule, or a link that takes a folder's place, is a file with the folder's name.
		rules[i].files = rules[i].files || !rules[i].except
	}
	return matches(rules, strings.ToLower(path))
}

// rule is one line of a .gitignore, as a glob over whole paths.
type rule struct {
	glob           string
	except         bool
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
			if (isFile && r.files || !isFile && r.folders) && match(r.glob, path[:end]) {
				if !r.except {
					return true
				}
				break
			}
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

// NamesGenerated is IsGenerated by the project's own globs, without the usual lock files.
func (p Policy) NamesGenerated(path string) bool {
	p.Review.Generated = slices.DeleteFunc(slices.Clone(p.Review.Generated), func(glob string) bool { return glob == locks })
	return p.IsGenerated(path)
}

// IsLockFile reports whether a file has the name of one of the usual lock files.
func IsLockFile(path string) bool {
	return slices.Contains(lockFiles(), path[strings.LastIndexByte(path, '/')+1:])
}
