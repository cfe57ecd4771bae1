package policy

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/goccy/go-yaml/ast"
	"github.com/google/jsonschema-go/jsonschema"
)

// value is a field of a Policy that knows its spelling in YAML.
type value interface {
	// read checks the node and stores it in the field.
	read(node ast.Node) error
	// String spells the field on one line.
	String() string
	// schema describes what read takes.
	schema() *jsonschema.Schema
}

// scalar returns a single value as it was typed, so that 1.10 and false are text where text is wanted.
func scalar(node ast.Node) (string, error) {
	switch n := node.(type) {
	case *ast.NullNode:
		return "", nil
	case *ast.StringNode:
		return n.Value, nil
	case *ast.LiteralNode:
		return n.Value.Value, nil
	case *ast.SequenceNode:
		return "", errors.New("expected one value, not a list; quote text that starts with [")
	case *ast.MappingNode:
		return "", errors.New("expected one value, not keys; " +
			"check the indentation, and quote text that has a colon or starts with {")
	}
	return node.GetToken().Value, nil
}

// quote spells text so that YAML 1.1 and 1.2 both read it as that text, also inside brackets.
func quote(text string) string {
	if isPlainWord(text) {
		return text
	}
	return strconv.Quote(text)
}

// isPlainWord reports whether text needs no quotes.
func isPlainWord(text string) bool {
	if text == "" || !unicode.IsLetter(rune(text[0])) {
		return false
	}
	for _, r := range text {
		harmless := unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_./-", r)
		if r > unicode.MaxASCII || !harmless {
			return false
		}
	}
	reserved := []string{"true", "false", "yes", "no", "y", "n", "on", "off", "null"}
	return !slices.Contains(reserved, strings.ToLower(text))
}

// choice is a value that must be one of a few words.
type choice[T ~string] struct {
	to      *T
	allowed []T
}

func oneOf[T ~string](to *T, allowed ...T) value { return choice[T]{to, allowed} }

func (c choice[T]) String() string { return quote(string(*c.to)) }

func (c choice[T]) read(node ast.Node) error {
	text, err := scalar(node)
	if err != nil {
		return err
	}
	if slices.Contains(c.allowed, T(text)) {
		*c.to = T(text)
		return nil
	}
	var words []string
	for _, word := range c.allowed {
		words = append(words, string(word))
	}
	if near := nearest(text, words); near != "" {
		return fmt.Errorf("%q is not %s; did you mean %s?", text, either(words), near)
	}
	return fmt.Errorf("%q is not allowed; write %s", text, either(words))
}

// flag is a value that is true or false.
type flag struct{ to *bool }

func (f flag) String() string { return strconv.FormatBool(*f.to) }

func (f flag) read(node ast.Node) error {
	if b, ok := node.(*ast.BoolNode); ok {
		*f.to = b.Value
		return nil
	}
	text, err := scalar(node)
	if err != nil {
		return err
	}
	return fmt.Errorf("%q is not allowed; write true or false, without quotes", text)
}

// count is a value that is a whole number, 1 or more.
type count struct{ to *int }

func (c count) String() string { return strconv.Itoa(*c.to) }

func (c count) read(node ast.Node) error {
	text, err := scalar(node)
	if err != nil {
		return err
	}
	n, ok := parseCount(text)
	if !ok {
		return fmt.Errorf("%q is not allowed; write a whole number, 1 or more", text)
	}
	*c.to = n
	return nil
}

func parseCount(text string) (int, bool) {
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0, false
	}
	// Comparing the spelling refuses 010, which YAML 1.1 reads as 8.
	return n, n >= 1 && strconv.Itoa(n) == text
}

// span is a value that is a duration, no shorter than least.
type span struct {
	to    *time.Duration
	least time.Duration
}

func (s span) String() string { return duration(*s.to).String() }

func (s span) read(node ast.Node) error {
	text, err := scalar(node)
	if err != nil {
		return err
	}
	d, err := time.ParseDuration(text)
	if err != nil {
		return fmt.Errorf("%q is not a duration; write a number and its unit, such as 90s, 5m or 1h30m", text)
	}
	if d < s.least {
		return fmt.Errorf("%q is too short; write %s or more", text, s.least)
	}
	*s.to = d
	return nil
}

// prose is a value that is free text. If clean is set, it checks the text and may respell it.
type prose struct {
	to    *string
	clean func(string) (string, error)
}

func (p prose) String() string { return quote(*p.to) }

func (p prose) read(node ast.Node) error {
	text, err := scalar(node)
	if err != nil {
		return err
	}
	if p.clean != nil {
		text, err = p.clean(text)
		if err != nil {
			return err
		}
	}
	*p.to = text
	return nil
}

// items returns the entries of a list. A key with nothing after it is an empty list.
func items(node ast.Node, example string) ([]ast.Node, error) {
	switch n := node.(type) {
	case *ast.NullNode:
		return nil, nil
	case *ast.SequenceNode:
		return n.Values, nil
	}
	return nil, fmt.Errorf("expected a list; write it as %s", example)
}

func bracket(entries []string) string { return "[" + strings.Join(entries, ", ") + "]" }

func quoteAll(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return bracket(quoted)
}

// list is a value that is a list of texts, each of which must pass check. A required list cannot be empty.
type list struct {
	to       *[]string
	check    func(string) error
	required bool
}

func (l list) String() string { return quoteAll(*l.to) }

func (l list) read(node ast.Node) error {
	example := "[a, b]"
	if text, err := scalar(node); err == nil {
		example = quoteAll(splitCommas(text))
	}
	nodes, err := items(node, example)
	if err != nil {
		return err
	}
	if l.required && len(nodes) == 0 {
		return errors.New("the list is empty; name one, or remove the key to get the default")
	}
	*l.to = []string{}
	for _, item := range nodes {
		text, err := l.entry(item)
		if err != nil {
			return at(item, err)
		}
		*l.to = append(*l.to, text)
	}
	return nil
}

func (l list) entry(node ast.Node) (string, error) {
	text, err := scalar(node)
	if err != nil {
		return "", err
	}
	switch {
	case text == "":
		return "", errors.New("an entry is empty; remove it")
	case text != strings.TrimSpace(text) || strings.ContainsFunc(text, unicode.IsControl):
		return "", fmt.Errorf("%q has stray white space; remove it, and give each entry its own place in the list", text)
	case strings.Contains(text, ", ") || strings.Contains(strings.TrimSpace(node.GetToken().Origin), "\n"):
		// YAML joins the lines, and the result would be a glob that quietly matches nothing.
		return "", fmt.Errorf("%q is read as one entry; give each its own - line, or write [a, b]", text)
	case strings.IndexAny(text, "“”‘’„") == 0:
		return "", fmt.Errorf("%q has curly quotes, which YAML takes as part of the name; type straight quotes", text)
	}
	return text, l.check(text)
}

// splitCommas splits at the commas that are outside a glob's braces.
func splitCommas(text string) []string {
	var entries []string
	depth, start := 0, 0
	for i, r := range text {
		switch {
		case r == '{':
			depth++
		case r == '}':
			depth--
		case r == ',' && depth == 0:
			entries = append(entries, strings.TrimSpace(text[start:i]))
			start = i + 1
		}
	}
	if last := strings.TrimSpace(text[start:]); last != "" {
		entries = append(entries, last)
	}
	return entries
}
