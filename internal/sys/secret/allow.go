package secret

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// allowance is one allow-list, as gitleaks' format has it.
type allowance struct {
	Condition, RegexTarget                          string
	Commits, Paths, Regexes, StopWords, TargetRules []string
}

func (a allowance) compile() (*config.Allowlist, error) {
	list := &config.Allowlist{Commits: a.Commits, RegexTarget: a.RegexTarget}
	switch strings.ToUpper(a.Condition) {
	case "AND", "&&":
		list.MatchCondition = config.AllowlistMatchAnd
	case "", "OR", "||":
	default:
		return nil, fmt.Errorf("the condition %.20q is neither AND nor OR", a.Condition)
	}
	for _, word := range a.StopWords {
		list.StopWords = append(list.StopWords, strings.ToLower(word))
	}
	paths, err := compileAll(a.Paths)
	if err != nil {
		return nil, err
	}
	list.Paths = paths
	list.Regexes, err = compileAll(a.Regexes)
	return list, err
}

func (a allowance) mustCompile() *config.Allowlist {
	list, err := a.compile()
	if err != nil {
		panic(err)
	}
	return list
}

func compileAll(patterns []string) ([]*regexp.Regexp, error) {
	var compiled []*regexp.Regexp
	for i, pattern := range patterns {
		re, err := regexp.Compile(pattern)
		if err != nil {
			// The pattern may spell out a secret.
			return nil, fmt.Errorf("pattern %d of an allow-list is no regular expression", i+1)
		}
		compiled = append(compiled, re)
	}
	return compiled, nil
}

// Allowed is a project's own list of hits that are no secrets. The zero value allows nothing.
type Allowed struct {
	disabled []string
	lists    []scoped
	ignored  map[string]bool
}

// scoped is an allow-list for some kinds of secret, or with none for all.
type scoped struct {
	*config.Allowlist
	kinds []string
}

// ParseAllowed reads the texts of .gitleaks.toml and .gitleaksignore. Of the first it takes only the
// allow-lists and the disabled rules. With an error, the result still has what the second allows.
func ParseAllowed(configText, ignoreText string) (Allowed, error) {
	allowed := Allowed{ignored: map[string]bool{}}
	for line := range strings.Lines(ignoreText) {
		allowed.ignored[strings.TrimSpace(line)] = true
	}
	var file configFile
	if err := toml.Unmarshal([]byte(configText), &file); err != nil {
		return allowed, err
	}
	all := file.all()
	for _, r := range file.Rules {
		for _, a := range r.all() {
			a.TargetRules = []string{r.ID}
			all = append(all, a)
		}
	}
	var lists []scoped
	for _, a := range all {
		list, err := a.compile()
		if err != nil {
			return allowed, err
		}
		lists = append(lists, scoped{list, a.TargetRules})
	}
	allowed.disabled, allowed.lists = file.Extend.DisabledRules, lists
	return allowed, nil
}

// Has reports whether the list allows a match in a commit's file.
func (a Allowed) Has(commit, path string, m Match) bool {
	place := fmt.Sprintf("%s:%s:%d", path, m.Kind, m.Line)
	if slices.Contains(a.disabled, m.Kind) || a.ignored[place] || a.ignored[commit+":"+place] {
		return true
	}
	return slices.ContainsFunc(a.lists, func(list scoped) bool { return list.has(commit, path, m) })
}

func (s scoped) has(commit, path string, m Match) bool {
	if len(s.kinds) > 0 && !slices.Contains(s.kinds, m.Kind) {
		return false
	}
	subject := m.Text
	switch s.RegexTarget {
	case "match":
		subject = m.phrase
	case "line":
		subject = strings.Trim(m.lines, "\n")
	}
	var met []bool
	if len(s.Commits) > 0 {
		listed, _ := s.CommitAllowed(commit)
		met = append(met, listed)
	}
	if len(s.Paths) > 0 {
		met = append(met, s.PathAllowed(path))
	}
	if len(s.Regexes) > 0 {
		met = append(met, s.RegexAllowed(subject))
	}
	if len(s.StopWords) > 0 {
		stopped, _ := s.ContainsStopWord(m.Text)
		met = append(met, stopped)
	}
	return slices.Contains(met, true) && (s.MatchCondition == config.AllowlistMatchOr || !slices.Contains(met, false))
}
