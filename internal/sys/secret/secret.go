// Package secret finds keys, tokens and passwords in text, and masks them.
// It is gitleaks' detector, with gitleaks' rules and one more.
// Nothing is built until the first text is scanned, and then only the rules whose keywords occur.
package secret

import (
	"cmp"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/zricethezav/gitleaks/v8/detect"
)

// Match is one secret in a text. It holds the secret itself, so it is never stored, sent or printed.
type Match struct {
	// Kind is the id of gitleaks' rule, such as github-pat.
	Kind string
	// Line counts from 1. It is 0 for a file that is a secret as a whole, and Text is then all of it.
	Line int
	Text string

	// phrase is all that the rule matched, and lines the whole lines that have it. An allow-list can ask about either.
	phrase, lines string
}

// Find returns the secrets in a file's content, in order. The path is empty for text that is no file.
// It leaves out those that an earlier version of the file has too. No gitleaks:allow mark is heeded.
func Find(path, content string, earlier ...string) []Match {
	if content == "" {
		return nil
	}
	// Most rules cannot see a secret between the escaped quotes of a JSON string, as a notebook has them.
	content = unescapeQuotes(content)
	earlier = slices.Clone(earlier)
	for i, was := range earlier {
		earlier[i] = unescapeQuotes(was)
	}
	text := newText(content, earlier)
	var found []Match
	for _, r := range rules() {
		for _, part := range text.partsFor(r, path) {
			//nolint:staticcheck // Detect takes no other type.
			fragment := detect.Fragment{Raw: part.text, FilePath: path, StartLine: part.line}
			for _, f := range r.detector().Detect(fragment) {
				m := Match{Kind: f.RuleID, Line: f.StartLine, Text: f.Secret, phrase: f.Match, lines: f.Line}
				if r.Regex == "" {
					m.Text = content
				}
				hadIt := func(was string) bool { return strings.Contains(was, m.Text) }
				if !m.isLookAlike() && !slices.ContainsFunc(earlier, hadIt) {
					found = append(found, m)
				}
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Match) int { return cmp.Compare(a.Line, b.Line) })
	return slices.DeleteFunc(slices.Clone(found), func(m Match) bool { return m.Kind == generic && hasKnownKind(m, found) })
}

func unescapeQuotes(text string) string { return strings.ReplaceAll(text, `\"`, `"`) }

// isLookAlike reports whether a rule has matched what ordinary code has: the lines that would frame a private key,
// with no key between them, or a commit's id in a file that names Sourcegraph.
func (m Match) isLookAlike() bool {
	switch m.Kind {
	case "private-key":
		return !slices.ContainsFunc(keyMaterial(m.Text), func(run string) bool { return len(run) >= keyLine })
	case "sourcegraph-access-token":
		return !strings.HasPrefix(m.Text, "sgp_")
	}
	return false
}

// hasKnownKind reports whether a rule for one kind of secret found the same, among matches that are in order.
func hasKnownKind(m Match, all []Match) bool {
	i, _ := slices.BinarySearchFunc(all, m.Line, func(other Match, line int) int { return cmp.Compare(other.Line, line) })
	for ; i < len(all) && all[i].Line == m.Line; i++ {
		if all[i].Kind != generic && strings.Contains(all[i].Text, m.Text) {
			return true
		}
	}
	return false
}

// Fingerprint tells one secret from another, in whatever commit or line. It is a stored format.
// The hash is slow, since a password can be short enough to guess.
func (m Match) Fingerprint(path string) (string, error) {
	const rounds, size = 2048, 16
	sum, err := pbkdf2.Key(sha256.New, m.Text, []byte("seconder secret "+m.Kind+" "+path), rounds, size)
	return hex.EncodeToString(sum), err
}
