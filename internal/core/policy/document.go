package policy

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

const byteOrderMark = "\uFEFF"

// The parser's cost grows with the square of a file's depth and length, and any change can hand it a policy.
const (
	maxDepth  = 16
	maxTokens = 20_000
	// maxMarks bounds the lexer, which makes every token before any can be counted.
	maxMarks = 200_000
)

// document is a policy file that is well-formed YAML.
type document struct {
	// text has no byte order mark, and its lines end in \n.
	text   string
	tokens token.Tokens
	// root is nil when the file has only comments.
	root ast.Node
}

// load parses the text of a policy file as YAML, within the limits above.
func load(raw []byte) (document, error) {
	if len(raw) > MaxSize {
		return document{}, fmt.Errorf("%s is larger than the limit of %d MiB; shorten it", File, MaxSize>>20)
	}
	isUTF16 := bytes.HasPrefix(raw, []byte{0xFF, 0xFE}) || bytes.HasPrefix(raw, []byte{0xFE, 0xFF})
	if isUTF16 || bytes.IndexByte(raw, 0) >= 0 {
		return document{}, &Error{1, "the file is UTF-16 or binary; save it as UTF-8"}
	}
	text := strings.TrimPrefix(string(raw), byteOrderMark)
	doc := document{text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)}
	if err := checkCharacters(doc.text); err != nil {
		return doc, err
	}
	if countMarks(doc.text) > maxMarks {
		return doc, fmt.Errorf("%s is past the limit of %d lines and punctuation marks; shorten it", File, maxMarks)
	}
	doc.tokens = lexer.Tokenize(doc.text)
	if err := checkTokens(doc.tokens); err != nil {
		return doc, err
	}
	file, err := parser.Parse(doc.tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return doc, doc.explain(err)
	}
	for _, d := range file.Docs {
		if _, directive := d.Body.(*ast.DirectiveNode); d.Body != nil && !directive {
			doc.root = d.Body
		}
	}
	return doc, nil
}

// countMarks counts the characters that can start a token.
func countMarks(text string) int {
	marks := 0
	for _, mark := range "\n[]{},:-?&*!|>%#'\"" {
		marks += strings.Count(text, string(mark))
	}
	return marks
}

// explain turns the parser's error into one that names the line and the cure.
func (d document) explain(err error) error {
	syntax, ok := errors.AsType[yaml.Error](err)
	if !ok || syntax.GetToken() == nil {
		return fmt.Errorf("%s is not valid YAML: %w", File, err)
	}
	line := syntax.GetToken().Position.Line
	if lines := strings.Split(d.text, "\n"); 0 < line && line <= len(lines) {
		if cause := Pasted(lines[line-1]); cause != "" {
			return &Error{line, cause}
		}
	}
	// The message can quote the file, so it is escaped.
	message := strings.Trim(strconv.Quote(syntax.GetMessage()), `"`)
	return &Error{line, "not valid YAML (" + message + "); indent with spaces, and quote text that has punctuation"}
}

func checkCharacters(text string) error {
	number := 0
	for line := range strings.SplitSeq(text, "\n") {
		number++
		switch {
		case !utf8.ValidString(line):
			return &Error{number, "the text is not UTF-8; save the file as UTF-8"}
		case strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }):
			return &Error{number, "the line has a control character; remove it"}
		case strings.HasPrefix(line, fence), strings.HasPrefix(line, conflict):
			return &Error{number, Pasted(line)}
		}
	}
	return nil
}

// A line that starts with one of these was left by a paste or a merge.
const (
	fence    = "```"
	conflict = "<<<<<<< "
)

// Pasted names what a paste or a merge has left in a line of YAML that cannot be read, or returns "".
func Pasted(line string) string {
	switch {
	case strings.HasPrefix(line, fence):
		return "this is a Markdown code fence; remove the lines that start with " + fence
	case strings.HasPrefix(line, conflict):
		return "a merge conflict starts here; resolve it"
	}
	for _, r := range line {
		if r != ' ' && unicode.Is(unicode.Zs, r) {
			return fmt.Sprintf("the line has a special space (%U), as pasted text can; type a plain space in its place", r)
		}
	}
	return ""
}

// checkTokens refuses the parts of YAML that a policy has no use for.
func checkTokens(tokens token.Tokens) error {
	var count, brackets, dashes int
	var begun, ended bool
	var directiveLine int
	for _, t := range tokens {
		line := t.Position.Line
		switch t.Type {
		case token.CommentType:
			continue
		case token.DocumentHeaderType, token.DocumentEndType:
			ended = begun
			continue
		case token.DirectiveType:
			directiveLine = line
		case token.AliasType, token.AnchorType, token.TagType, token.MappingKeyType:
			problem := fmt.Sprintf("%.1s has a special meaning in YAML; put the value in quotes, as in \"*.sql\"", t.Value)
			return &Error{line, problem}
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(brackets-1, 0)
		}
		begun = begun || line != directiveLine
		// Each dash that follows another token on its line opens a further list, as in "- - - a".
		if t.Type == token.SequenceEntryType && t.Prev != nil && t.Prev.Position.Line == line {
			dashes++
		} else {
			dashes = 0
		}
		count++
		switch {
		case ended:
			return &Error{line, "a second YAML document starts here; remove the --- or ... line above"}
		case brackets+dashes > maxDepth:
			return &Error{line, fmt.Sprintf("lists are nested more than %d deep; close the brackets", maxDepth)}
		case count > maxTokens:
			problem := fmt.Sprintf("the file is past the limit of %d keys, values and marks; use globs for long lists", maxTokens)
			return &Error{line, problem}
		}
	}
	return nil
}
