package secret

import (
	"cmp"
	"slices"
	"strings"

	"seconder/internal/core/review"
)

const (
	// shortest is the least of a secret that is masked. Anything shorter is in too much other text.
	shortest = 8
	// keyRun is the least that is taken for key material in a secret of several lines.
	keyRun = 16
	// keyLine is the least that one line of a private key has. Keys are written 64 or more to a line.
	keyLine = 40
	// heading is the most that git gives of a line in the heading of a hunk.
	heading = 80
)

// Redact masks the secrets in words that stand by themselves, such as a reason.
func Redact(text string) string { return Redactor(Find("", text))(text) }

// Redactor returns a function that masks the secrets wherever they occur in a text, and keeps its lines as they are.
func Redactor(secrets []Match) func(string) string {
	var pieces []string
	for _, m := range secrets {
		pieces = append(pieces, m.pieces()...)
	}
	pieces = slices.DeleteFunc(pieces, func(piece string) bool { return piece == "" })
	if len(pieces) == 0 {
		return func(text string) string { return text }
	}
	// Of two that start alike, the longer must be tried first.
	slices.SortFunc(pieces, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	pieces = slices.Compact(pieces)
	var whole, cut []string
	for _, piece := range pieces {
		whole = append(whole, piece, review.Mask)
		for n := shortest; n < min(len(piece), heading); n++ {
			cut = append(cut, piece[:n]+"\n", review.Mask+"\n")
		}
	}
	inText, inHeading := strings.NewReplacer(whole...), strings.NewReplacer(cut...)
	return func(text string) string {
		var out strings.Builder
		for line := range strings.Lines(inText.Replace(text)) {
			if strings.HasPrefix(line, "@@ ") {
				line = inHeading.Replace(line)
			}
			out.WriteString(line)
		}
		return out.String()
	}
}

// pieces returns what to mask. Of a secret with several lines that is only the key material, so that
// it is found in a hunk that shows a few of them, and so that a false hit hides no code.
func (m Match) pieces() []string {
	text := strings.ReplaceAll(strings.Trim(m.Text, `"'`), `\n`, "\n")
	if !strings.ContainsAny(text, "\n\"") && !strings.HasPrefix(text, "-----") {
		if len(text) < shortest {
			return []string{m.phrase}
		}
		return []string{text}
	}
	return keyMaterial(text)
}

// keyMaterial returns the runs of base64 in a text. A short run with no digit and no padding is a name in some code.
func keyMaterial(text string) []string {
	runs := strings.FieldsFunc(text, func(r rune) bool {
		return (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && !strings.ContainsRune("+/=", r)
	})
	return slices.DeleteFunc(runs, func(run string) bool {
		return len(run) < keyRun || (len(run) < keyLine && !strings.ContainsAny(run, "0123456789") && !strings.HasSuffix(run, "="))
	})
}
