package review

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"seconder/internal/core/record"
)

var (
	number   = pattern(`\d+`)
	codeSpan = pattern("`([^`]+)`")
)

// looksLikeFinding tells a finding from the other objects that a reviewer may print, such as a line of its log.
func looksLikeFinding(v value) bool {
	return v.isObject() && (v.has("problem quote") || v.has("severity "+fileKeys) && v.has(problemKeys))
}

// findingsIn reads whatever stands where a list of findings belongs: one finding, sentences, findings
// grouped by file or by severity, or any of these encoded as a string. The label is the group's key.
func findingsIn(v value, label string) []record.Finding {
	var findings []record.Finding
	if inner, ok := decode(v.text); ok && inner.opens != 0 {
		v = inner
	}
	switch {
	case v.opens == 0 && isNothing(v.text):
		return nil
	case v.opens == 0:
		return []record.Finding{sentenceFinding(v.text, label)}
	case v.isObject() && v.has(quoteKeys+" "+problemKeys+" severity"):
		for _, object := range apart(v) {
			findings = append(findings, objectFinding(object, label))
		}
		// A lost closing brace puts the next finding inside this one.
		for _, member := range v.parts {
			findings = append(findings, nestedFindings(member)...)
		}
		return findings
	}
	for _, part := range v.parts {
		findings = append(findings, findingsIn(part, cmp.Or(part.key, label))...)
	}
	return findings
}

// nestedFindings returns the objects at any depth of v that look like findings.
func nestedFindings(v value) []record.Finding {
	if looksLikeFinding(v) {
		return findingsIn(v, "")
	}
	var findings []record.Finding
	for _, part := range v.parts {
		findings = append(findings, nestedFindings(part)...)
	}
	return findings
}

// apart starts a new object wherever a key comes again, as it does when the braces between two findings are lost.
func apart(v value) []value {
	var objects []value
	var seen map[string]bool
	for _, member := range v.parts {
		if seen == nil || seen[member.key] {
			objects = append(objects, value{opens: '{'})
			seen = map[string]bool{}
		}
		seen[member.key] = true
		last := &objects[len(objects)-1]
		last.parts = append(last.parts, member)
	}
	return objects
}

func objectFinding(v value, label string) record.Finding {
	f := record.Finding{
		File:     v.get(fileKeys),
		Quote:    v.get(quoteKeys),
		Problem:  v.get(problemKeys),
		Require:  v.get(requireKeys),
		Severity: severityOf(cmp.Or(v.get(severityKeys), label)),
	}
	if f.Problem == "" {
		// The problem may stand under a key of the reviewer's own making.
		unknown := slices.DeleteFunc(slices.Clone(v.parts), func(member value) bool {
			return among(findingKeys+" id place", member.key)
		})
		f.Problem = value{parts: unknown}.String()
	}
	if v.get("blocking isblocking") == "true" {
		f.Severity = record.Blocking
	}
	// The line is only a hint for Ground, so one that cannot be read is 0.
	if line, err := strconv.ParseInt(number().FindString(v.get(lineKeys)), 10, 32); err == nil {
		f.Line = int(line)
	}
	return f
}

// sentenceFinding takes the longest code span for the quote, and an opening such as "nit:" for the severity.
func sentenceFinding(text, label string) record.Finding {
	f := record.Finding{Problem: text, Severity: severityOf(label)}
	if opening, _, found := strings.Cut(text, ":"); found && severityOf(opening) == record.Note {
		f.Severity = record.Note
	}
	for _, span := range codeSpan().FindAllStringSubmatch(text, 50) {
		if len(span[1]) > len(f.Quote) && len(flatten(span[1])) >= shortestMended {
			f.Quote = span[1]
		}
	}
	return f
}

// Blocks reports whether any of the findings is blocking.
func Blocks(findings []record.Finding) bool {
	return slices.ContainsFunc(findings, func(f record.Finding) bool { return f.Severity == record.Blocking })
}
