package policy

import (
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// editor changes a document's text in place. Printing the syntax tree instead would move comments.
type editor struct {
	document
	// where holds the byte offsets at which each token starts and ends.
	where map[*token.Token][2]int
}

// put returns the text with the key at its field's value.
func (d document) put(k key) string {
	e := editor{d, locate(d)}
	section, leaf := k.split()
	pair := leaf + ": " + k.value.String()
	parent, _ := d.root.(*ast.MappingNode)
	if section != "" {
		entry := find(parent, section)
		switch {
		case entry == nil && parent != nil && parent.IsFlowStyle:
			return e.add(parent, section+": {"+pair+"}")
		case entry == nil:
			return e.add(parent, section+":\n"+e.indent(parent)+"  "+pair)
		case entry.Value.Type() == ast.MappingType:
			parent = entry.Value.(*ast.MappingNode)
		case parent.IsFlowStyle || e.valueEnd(entry) > e.where[entry.Start][1]:
			return e.replace(entry, "{"+pair+"}")
		default:
			return e.addLine(e.where[entry.Start][1], e.indent(parent)+"  "+pair)
		}
	}
	if entry := find(parent, leaf); entry != nil {
		return e.replace(entry, k.value.String())
	}
	return e.add(parent, pair)
}

func find(mapping *ast.MappingNode, name string) *ast.MappingValueNode {
	if mapping != nil {
		for _, entry := range mapping.Values {
			if nameOf(entry) == name {
				return entry
			}
		}
	}
	return nil
}

// locate finds the tokens in the text, one after another. The lexer's own offsets drift,
// and what it keeps of a token's spelling can lack white space and the digits of an escape.
func locate(d document) map[*token.Token][2]int {
	where := map[*token.Token][2]int{}
	at := 0
	for _, t := range d.tokens {
		words := strings.Fields(t.Origin)
		if len(words) == 0 {
			continue
		}
		start := at + max(strings.Index(d.text[at:], words[0][:1]), 0)
		if t.Type == token.DoubleQuoteType {
			at = closingQuote(d.text, start)
		} else {
			for _, word := range words {
				if i := strings.Index(d.text[at:], word); i >= 0 {
					at += i + len(word)
				}
			}
		}
		where[t] = [2]int{start, max(start, at)}
	}
	return where
}

// closingQuote returns the offset just past the double-quoted text that opens at start.
func closingQuote(text string, start int) int {
	for i := start + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(text)
}

// valueEnd returns the offset just past the entry's value, or past its colon when it has none.
func (e editor) valueEnd(entry *ast.MappingValueNode) int {
	return max(e.where[entry.Start][1], e.end(entry.Value))
}

func (e editor) end(node ast.Node) int {
	switch n := node.(type) {
	case *ast.MappingNode:
		if n.IsFlowStyle {
			return e.where[n.End][1]
		}
		return e.valueEnd(n.Values[len(n.Values)-1])
	case *ast.SequenceNode:
		if n.IsFlowStyle {
			return e.where[n.End][1]
		}
		return max(e.where[n.Start][1], e.end(n.Values[len(n.Values)-1]))
	case *ast.LiteralNode:
		return max(e.where[n.Start][1], e.end(n.Value))
	}
	return e.where[node.GetToken()][1]
}

// replace puts value after the entry's colon. Comments from inside the old value follow it.
func (e editor) replace(entry *ast.MappingValueNode, value string) string {
	from, to := e.where[entry.Start][1], e.valueEnd(entry)
	var comments string
	for _, t := range e.tokens {
		if at := e.where[t]; t.Type == token.CommentType && from <= at[0] && at[0] < to {
			comments += e.asComment(at[0], e.lineStart(at[0]) <= from)
		}
	}
	old, rest := e.text[from:to], e.text[to:]
	if gap := old[:len(old)-len(strings.TrimLeft(old, " "))]; gap != "" && !strings.Contains(old, "\n") {
		value = gap + value
	} else {
		value = " " + value
	}
	tail := strings.TrimLeft(rest, " \t")
	switch {
	case comments != "" && strings.HasPrefix(tail, "#"):
		rest = e.asComment(len(e.text)-len(tail), false) + e.text[e.lineEnd(to):]
	case comments != "" && tail != "" && tail[0] != '\n':
		rest = "\n" + e.margin(to) + " " + rest
	case strings.HasPrefix(tail, "#") && !strings.Contains(old, "\n") && e.alignsComments(len(e.text)-len(tail)):
		rest = strings.Repeat(" ", max(1, len(old)+len(rest)-len(tail)-len(value))) + tail
	}
	return e.text[:from] + value + comments + rest
}

// asComment returns the comment at an offset, to follow a value or to stand on a line of its own.
func (e editor) asComment(at int, sameLine bool) string {
	if sameLine {
		return " " + e.text[at:e.lineEnd(at)]
	}
	return "\n" + e.margin(at) + e.text[at:e.lineEnd(at)]
}

// alignsComments reports whether another line has a comment in the same column as the one at an offset.
func (e editor) alignsComments(at int) bool {
	return slices.ContainsFunc(e.tokens, func(t *token.Token) bool {
		other := e.where[t][0]
		return t.Type == token.CommentType && other != at && other-e.lineStart(other) == at-e.lineStart(at)
	})
}

// add makes pair the last entry of the mapping, which is nil in a file that has no keys yet.
func (e editor) add(mapping *ast.MappingNode, pair string) string {
	switch {
	case mapping == nil && e.text == "":
		return pair + "\n"
	case mapping == nil:
		return e.addLine(len(e.text)-1, pair)
	case !mapping.IsFlowStyle:
		return e.addLine(e.end(mapping), e.indent(mapping)+pair)
	}
	at := e.where[mapping.Start][1]
	if len(mapping.Values) > 0 {
		at, pair = e.valueEnd(mapping.Values[len(mapping.Values)-1]), ", "+pair
	}
	return e.text[:at] + pair + e.text[at:]
}

// addLine inserts a line below the one that holds an offset.
func (e editor) addLine(at int, line string) string {
	at = e.lineEnd(at)
	return e.text[:at] + "\n" + line + e.text[at:]
}

// indent returns the white space before the keys of a block mapping.
func (e editor) indent(mapping *ast.MappingNode) string {
	if mapping == nil {
		return ""
	}
	return e.margin(e.where[mapping.Values[0].Start][0])
}

// margin returns the white space that opens the line that holds an offset.
func (e editor) margin(at int) string {
	line := e.text[e.lineStart(at):]
	return line[:len(line)-len(strings.TrimLeft(line, " "))]
}

func (e editor) lineStart(at int) int { return strings.LastIndexByte(e.text[:at], '\n') + 1 }

func (e editor) lineEnd(at int) int {
	if i := strings.IndexByte(e.text[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(e.text)
}
