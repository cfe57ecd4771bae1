package review

import (
	"slices"
	"strings"

	"seconder/internal/core/record"
)

var (
	// quotation has a group each for a fence, a code span, a block quote and words in quote marks.
	quotation = pattern("(?s:```[^\n]*\n(.*?)```)|`([^`\n]+)`|(?m:((?:^[ \t]*>.*\n?)+))|\"([^\"\n]{8,})\"")
	// itemMark opens a list item or a heading.
	itemMark = pattern(`^([-*+]|\d+[.)]|#+)[\s\x{A0}]`)
	// labelLine gives only the risk or the verdict, and so belongs to no item.
	labelLine = pattern(`(?i)^(risk|verdict)\s*:[^.]*\.?$`)
)

// quotedIn makes a finding of each paragraph or list item that quotes the change in a code span, a
// fence or a block quote. Other code, such as a suggested fix, stays a part of the problem.
func quotedIn(text string, sources *Sources) []record.Finding {
	sources.prepare()
	var findings []record.Finding
	for _, item := range items(text) {
		finding := itemFinding(item, sources)
		if finding.Quote == "" || len(findings) >= maxItems {
			continue
		}
		if !slices.ContainsFunc(findings, func(f record.Finding) bool { return f.Quote == finding.Quote }) {
			findings = append(findings, finding)
		}
	}
	return findings
}

// itemFinding grounds the longest quote of an item that is in the change. If none is, the finding has no quote.
func itemFinding(item string, sources *Sources) record.Finding {
	var best record.Finding
	file := fileNamedIn(item, sources.paths)
	for _, m := range quotation().FindAllStringSubmatch(item, 50) {
		// Only one of the groups has matched.
		quote := strings.TrimSpace(m[1] + m[2] + blockQuote().ReplaceAllString(m[3], "") + m[4])
		path, _, _ := strings.Cut(quote, ":")
		_, namesFile := sources.paths.resolve(path)
		if namesFile || len(quote) <= len(best.Quote) {
			continue
		}
		f := record.Finding{File: file, Quote: quote, Problem: cut(item, 4000), Severity: record.Blocking}
		if grounded, ok := Ground(f, sources); ok {
			best = grounded
		}
	}
	return best
}

// fileNamedIn returns the first of the paths that an item names, or "".
func fileNamedIn(item string, paths pathSet) string {
	endsName := func(r rune) bool { return strings.ContainsRune(" \t\n`*:,()", r) }
	for _, name := range strings.FieldsFunc(item, endsName) {
		if path, ok := paths.resolve(strings.TrimRight(name, ".")); ok {
			return path
		}
	}
	return ""
}

// items splits text at each list item, heading and new paragraph. A quote stays with the words around it.
func items(text string) []string {
	var found []string
	fenced, afterBlank, afterQuote := false, true, false
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		quotes := fenced || strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, ">")
		if !quotes && labelLine().MatchString(undecorated(trimmed)) && !strings.Contains(trimmed, "`") {
			continue
		}
		opensParagraph := afterBlank && !afterQuote && line[0] != ' '
		opensItem := !quotes && trimmed != "" && (opensParagraph || itemMark().MatchString(line))
		if len(found) == 0 || opensItem {
			found = append(found, "")
		}
		found[len(found)-1] += line

		afterBlank = trimmed == ""
		if !afterBlank {
			afterQuote = quotes
		}
		if strings.Count(trimmed, "```")%2 == 1 {
			fenced = !fenced
		}
	}
	for i := range found {
		found[i] = strings.TrimSpace(found[i])
	}
	return found
}
