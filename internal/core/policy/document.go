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

// The parser's cost grows with the square of these, and any change can hand it a policy.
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

func load(raw []byte) (document, error) {
	if len(raw) > MaxSize {
		return document{}, fmt.Errorf("%s is larger than the limit of %d MiB; shorten it", File, MaxSize>>20)
	}
	if bytes.HasPrefix(raw, []byte{0xFF, 0xFE}) || bytes.HasPrefix(raw, []byte{0xFE, 0xFF}) || bytes.IndexByte(raw, 0) >= 0 {
		return document{}, &Error{1, "the file is UTF-16 or binary; save it as UTF-8"}
	}
	doc := document{text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(string(raw), byteOrderMark))}
	if err := checkCharacters(doc.text); err != nil {
		return doc, err
	}
	marks := 0
	for _, mark := range "\n[]{},:-?&*!|>%#'\"" {
		marks += strings.Count(doc.text, string(mark))
	}
	if marks > maxMarks {
		return doc, fmt.Errorf("%s is past the limit of %d lines and punctuation marks; shorten it", File, maxMarks)
	}
	doc.tokens = lexer.Tokenize(doc.text)
	if err := checkTokens(doc.tokens); err != nil {
		return doc, err
	}
	file, err := parser.Parse(doc.tokens, 0, parser.AllowDuplicateMapKey())
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return doc, doc.explain(syntax)
	} else if err != nil {
		return doc, fmt.Errorf("%s is not valid YAML: %w", File, err)
	}
	for _, d := range file.Docs {
		if _, directive := d.Body.(*ast.DirectiveNode); d.Body != nil && !directive {
			doc.root = d.Body
		}
	}
	return doc, nil
}

func (d document) explain(syntax yaml.Error) *Error {
	line := syntax.GetToken().Position.Line
	if lines := strings.Split(d.text, "\n"); 0 < line && line <= len(lines) {
		if cause := Pasted(lines[line-1]); cause != "" {
			return &Error{line, cause}
		}
	}
	// The message can quote the file.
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

const fence, conflict = "```", "<<<<<<< "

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
			return &Error{line, fmt.Sprintf("%.1s has a special meaning in YAML; put the value in quotes, as in \"*.sql\"", t.Value)}
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(brackets-1, 0)
		}
		begun = begun || line != directiveLine
		if dashes++; t.Type != token.SequenceEntryType || t.Prev == nil || t.Prev.Position.Line != line {
			dashes = 0
		}
		switch count++; {
		case ended:
			return &Error{line, "a second YAML document starts here; remove the --- or ... line above"}
		case brackets+dashes > maxDepth:
			return &Error{line, fmt.Sprintf("lists are nested more than %d deep; close the brackets", maxDepth)}
		case count > maxTokens:
			return &Error{line, fmt.Sprintf("the file is past the limit of %d keys, values and marks; use globs for long lists", maxTokens)}
		}
	}
	return nil
}
