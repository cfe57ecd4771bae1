package secret

import (
	"regexp"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"
)

// generic is the rule for anything random that is assigned to a name such as key or token.
const generic = "generic-api-key"

// moreRules adds the commonest secret that gitleaks has no rule for. A password of letters alone is taken for a placeholder.
const moreRules = `
[[rules]]
id = "password-in-url"
regex = '''://[\w.~%+-]*:([\w.~%+=!*-]{12,})@[\w.-]'''
entropy = 3.5
keywords = ["://"]
[[rules.allowlists]]
regexes = ['''^[a-zA-Z_.-]+$''', '''(?i)pass|secret|token|example''']
`

// lockFiles are those that gitleaks does not know as such. Their checksums stand beside names like FirebaseAuth.
const lockFiles = `(?:\.lock|\.lockfile|\.lock\.json|Package\.resolved)$`

// configFile is gitleaks' format. Its own loader is not used: that keeps global state, panics on a bad
// pattern, opens any file that the text names, and compiles every rule.
type configFile struct {
	allowing
	Extend struct{ DisabledRules []string }
	Rules  []*rule
}

// allowing is the allow-lists of a file or a rule, in the old spelling and the new.
type allowing struct {
	Allowlist  *allowance
	Allowlists []allowance
}

func (a allowing) all() []allowance {
	if a.Allowlist == nil {
		return a.Allowlists
	}
	return append([]allowance{*a.Allowlist}, a.Allowlists...)
}

type rule struct {
	allowing
	ID, Regex, Path string
	SecretGroup     int
	Entropy         float64
	Keywords        []string

	detector func() *detect.Detector
	// reads reports whether the rule is for a file.
	reads func(path string) bool
}

// spansLines reports whether a match can go on for any number of lines, as a private key does.
func (r *rule) spansLines() bool {
	return strings.Contains(r.Regex, `\s\S`) || strings.Contains(r.Regex, `(?s`) || strings.Contains(r.Regex, `[\r\n]`)
}

// Rules returns the text of the rules, so that what was found by other rules can be told apart.
func Rules() string { return config.DefaultConfig + moreRules }

// rules returns them parsed. They are part of the program, and a test builds each, so a fault in them panics.
var rules = sync.OnceValue(func() []*rule {
	var file configFile
	if err := toml.Unmarshal([]byte(Rules()), &file); err != nil {
		panic(err)
	}
	// gitleaks skips lock files, vendored code and whatever is named like a picture. A name must not
	// hide a key, so here only the generic rule skips them.
	everywhere := *file.Allowlist
	everywhere.Paths = append(everywhere.Paths, lockFiles)
	skipped := sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(strings.Join(grouped(everywhere.Paths), "|"))
	})
	common := sync.OnceValue(func() *config.Allowlist {
		return allowance{Regexes: everywhere.Regexes, StopWords: everywhere.StopWords}.mustCompile()
	})
	for _, r := range file.Rules {
		r.detector = sync.OnceValue(func() *detect.Detector { return r.build(common()) })
		only := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(r.Path) })
		r.reads = func(path string) bool {
			if r.ID == generic {
				return !skipped().MatchString(path)
			}
			return r.Path == "" || only().MatchString(path)
		}
	}
	return file.Rules
})

// RulesFor names the rules that go by a file's name and are for this one.
// Two files with the same answer and the same content have the same secrets.
func RulesFor(path string) string {
	var ids []string
	for _, r := range rules() {
		if (r.Path != "" || r.ID == generic) && r.reads(path) {
			ids = append(ids, r.ID)
		}
	}
	return strings.Join(ids, " ")
}

// grouped keeps each pattern's flags to itself.
func grouped(patterns []string) []string {
	groups := make([]string, len(patterns))
	for i, pattern := range patterns {
		groups[i] = "(?:" + pattern + ")"
	}
	return groups
}

// build returns a detector with this rule alone. It has no keywords, since it is only given text that has one.
func (r *rule) build(common *config.Allowlist) *detect.Detector {
	built := config.Rule{RuleID: r.ID, SecretGroup: r.SecretGroup, Entropy: r.Entropy}
	if r.Regex != "" {
		built.Regex = regexp.MustCompile(r.Regex)
	}
	if r.Path != "" {
		built.Path = regexp.MustCompile(r.Path)
	}
	for _, a := range r.all() {
		built.Allowlists = append(built.Allowlists, a.mustCompile())
	}
	d := detect.NewDetector(config.Config{Rules: map[string]config.Rule{r.ID: built}, Allowlists: []*config.Allowlist{common}})
	d.IgnoreGitleaksAllow = true
	return d
}
