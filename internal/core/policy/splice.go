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
	where map[*token.Token]extent
}

// extent is the byte offsets at which a token starts and ends.
type extent struct{ start, end int }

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
		case parent.IsFlowStyle || e.valueEnd(entry) > e.where[entry.Start].end:
			return e.replace(entry, "{"+pair+"}")
		default:
			return e.addLine(e.where[entry.Start].end, e.indent(parent)+"  "+pair)
		}
	}
	if entry := find(parent, leaf); entry != nil {
		return e.replace(entry, k.value.String())
	}
	return e.add(parent, pair)
}

// find returns the entry of a mapping with a name, or nil. The mapping may be nil.
func find(mapping *ast.MappingNode, name string) *ast.MappingValueNode {
	if mapping == nil {
		return nil
	}
	for _, entry := range mapping.Values {
		if nameOf(entry) == name {
			return entry
		}
	}
	return nil
}

// locate finds the tokens in the text, one after another. The lexer's own offsets drift,
// and what it keeps of a token's spelling can lack white space and the digits of an escape.
func locate(d document) map[*token.Token]extent {
	where := map[*token.Token]extent{}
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
		where[t] = extent{start: start, end: max(start, at)}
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
	return max(e.where[entry.Start].end, e.end(entry.Value))
}

// end returns the offset just past a node's last token.
func (e editor) end(node ast.Node) int {
	switch n := node.(type) {
	case *ast.MappingNode:
		if n.IsFlowStyle {
			return e.where[n.End].end
		}
		return e.valueEnd(n.Values[len(n.Values)-1])
	case *ast.SequenceNode:
		if n.IsFlowStyle {
			return e.where[n.End].end
		}
		return max(e.where[n.Start].end, e.end(n.Values[len(n.Values)-1]))
	case *ast.LiteralNode:
		return max(e.where[n.Start].end, e.end(n.Value))
	}
	return e.where[node.GetToken()].end
}

// replace puts value after the entry's colon. Comments from inside the old value follow it.
func (e editor) replace(entry *ast.MappingValueNode, value string) string {
	from, to := e.where[entry.Start].end, e.valueEnd(entry)
	var comments string
	for _, t := range e.tokens {
		at := e.where[t].start
		if t.Type == token.CommentType && from <= at && at < to {
			comments += e.asComment(at, e.lineStart(at) <= from)
		}
	}
	old, rest := e.text[from:to], e.text[to:]
	wasOneLine := !strings.Contains(old, "\n")
	gap := leadingSpaces(old)
	if gap == "" || !wasOneLine {
		gap = " "
	}
	value = gap + value

	// tail is what follows the old value, and tailAt is its offset.
	tail := strings.TrimLeft(rest, " \t")
	tailAt := len(e.text) - len(tail)
	commentFollows := strings.HasPrefix(tail, "#")
	switch {
	case comments != "" && commentFollows:
		rest = e.asComment(tailAt, false) + e.text[e.lineEnd(to):]
	case comments != "" && tail != "" && tail[0] != '\n':
		rest = "\n" + e.margin(to) + " " + rest
	case commentFollows && wasOneLine && e.alignsComments(tailAt):
		padding := max(1, tailAt-from-len(value))
		rest = strings.Repeat(" ", padding) + tail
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
		other := e.where[t].start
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
	at := e.where[mapping.Start].end
	if len(mapping.Values) > 0 {
		at = e.valueEnd(mapping.Values[len(mapping.Values)-1])
		pair = ", " + pair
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
	return e.margin(e.where[mapping.Values[0].Start].start)
}

// margin returns the white space that opens the line that holds an offset.
func (e editor) margin(at int) string {
	return leadingSpaces(e.text[e.lineStart(at):])
}

func leadingSpaces(text string) string {
	return text[:len(text)-len(strings.TrimLeft(text, " "))]
}

func (e editor) lineStart(at int) int { return strings.LastIndexByte(e.text[:at], '\n') + 1 }

func (e editor) lineEnd(at int) int {
	if i := strings.IndexByte(e.text[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(e.text)
}
