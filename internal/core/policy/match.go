package policy

import (
	"slices"
	"strings"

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

// GatesBranch reports whether a full ref name matches an entry of the key branches. An entry may name the
// branch as a clone does, after origin, upstream or one of the given remotes.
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

// These are the files in which a project lists what only looks like a secret. Their names and formats come from gitleaks.
const (
	SecretsConfig = ".gitleaks.toml" //nolint:gosec // It is the name of a file.
	SecretsIgnore = ".gitleaksignore"
)

// NeedsPerson reports whether the file is the policy, the review guide, a list of what is no secret, or one
// of risk.person_paths. Letter case is ignored, since many file systems ignore it.
func (p Policy) NeedsPerson(path string) bool {
	isGuide := path != "" && strings.EqualFold(norm.NFC.String(path), norm.NFC.String(p.Review.Guide))
	if isGuide || strings.EqualFold(path, File) {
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

// NamesGenerated is like IsGenerated, but goes only by the project's own globs and leaves out the usual lock files.
func (p Policy) NamesGenerated(path string) bool {
	p.Review.Generated = slices.DeleteFunc(slices.Clone(p.Review.Generated), func(glob string) bool { return glob == locks })
	return p.IsGenerated(path)
}

// IsLockFile reports whether a file has the name of one of the usual lock files.
func IsLockFile(path string) bool {
	return slices.Contains(lockFiles(), path[strings.LastIndexByte(path, '/')+1:])
}
