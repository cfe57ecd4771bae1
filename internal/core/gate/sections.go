package gate

import (
	"slices"
	"strings"

	"seconder/internal/core/policy"
)

// MissingSections returns the required headings that a description lacks, or has nothing under.
// A template's comments and empty boxes are nothing, and a heading in a code block is no heading.
func MissingSections(p policy.Policy, pull Pull) []string {
	type heading struct {
		level int
		name  string
	}
	var open []heading
	filled, fenced := map[string]bool{}, false
	for line := range strings.Lines(uncommented(strings.TrimPrefix(pull.Body, "\ufeff"))) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
			fenced = !fenced
			continue
		}
		if level, name, rest := headingIn(line); level > 0 && !fenced {
			open = slices.DeleteFunc(open, func(h heading) bool { return h.level >= level })
			open = append(open, heading{level, name})
			line = rest
		}
		if strings.Trim(line, "-*+[]>_ \t") != "" {
			for _, h := range open {
				filled[h.name] = true
			}
		}
	}
	return slices.DeleteFunc(p.Drive.Headings(pull.Branch), func(name string) bool { return filled[headingName(name)] })
}

// headingIn reads "## Name", and a line that opens with "**Name**", which text may follow.
func headingIn(line string) (level int, name, rest string) {
	if text := strings.TrimLeft(line, "#"); text != line && strings.HasPrefix(text, " ") {
		return len(line) - len(text), headingName(text), ""
	}
	if text, bold := strings.CutPrefix(line, "**"); bold {
		if name, rest, closed := strings.Cut(text, "**"); closed {
			if rest = strings.TrimSpace(rest); rest == "" || strings.HasSuffix(name, ":") || strings.HasPrefix(rest, ":") {
				return 7, headingName(name), strings.TrimPrefix(rest, ":")
			}
		}
	}
	return 0, "", ""
}

func headingName(text string) string {
	return strings.ToLower(strings.Join(strings.Fields(strings.Trim(text, "#*_: \t")), " "))
}

func uncommented(text string) string {
	var kept strings.Builder
	for more := true; more; {
		var before string
		before, text, _ = strings.Cut(text, "<!--")
		kept.WriteString(before)
		_, text, more = strings.Cut(text, "-->")
	}
	return kept.String()
}
