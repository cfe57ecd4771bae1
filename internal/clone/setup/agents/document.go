package agents

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// document is a JSON file that keeps its comments, its order and its spacing when it is edited.
type document struct {
	root      hujson.Value
	end, step string
}

// node is an object or an array of a document.
type node struct {
	*hujson.Value
	doc   *document
	depth int
	// inline is set inside a container that was written on one line.
	inline bool
}

// editJSON returns the text as change leaves it. A blank text is an empty object.
func editJSON(text string, change func(root node) error) (string, error) {
	source := text
	if strings.TrimSpace(text) == "" {
		source = "{}\n"
	}
	// The parser wants the last line ended, in case it is a comment.
	root, err := hujson.Parse([]byte(source + "\n"))
	if err != nil {
		return "", errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	top, ok := root.Value.(*hujson.Object)
	if !ok {
		return "", errors.New("it holds no JSON object")
	}
	doc := &document{root: root, end: lineEnd(text), step: "  "}
	if len(top.Members) > 0 {
		if before := top.Members[0].Name.BeforeExtra; bytes.Contains(before, []byte("\n")) {
			doc.step = indentOf(before)
		}
	}
	if err := change(node{Value: &doc.root, doc: doc}); err != nil {
		return "", err
	}
	if edited := strings.TrimSuffix(string(doc.root.Pack()), "\n"); edited != source {
		return edited, nil
	}
	return text, nil
}

func indentOf(extra []byte) string {
	line := extra[bytes.LastIndexByte(extra, '\n')+1:]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// encode takes only this package's own types, which cannot fail.
func encode(value any, prefix, step string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, step)
	_ = encoder.Encode(value)
	return strings.TrimSpace(text.String())
}

// entry is a member or an element, by the values that hold the space before and after it.
type entry struct{ first, last *hujson.Value }

// entries returns none for a node that is no container, with the space before the closing bracket.
func (n node) entries() (all []entry, closing *hujson.Extra) {
	if n.Value == nil {
		return nil, nil
	}
	switch container := n.Value.Value.(type) {
	case *hujson.Object:
		for i := range container.Members {
			all = append(all, entry{&container.Members[i].Name, &container.Members[i].Value})
		}
		return all, &container.AfterExtra
	case *hujson.Array:
		for i := range container.Elements {
			all = append(all, entry{&container.Elements[i], &container.Elements[i]})
		}
		return all, &container.AfterExtra
	}
	return nil, nil
}

func (n node) count() int {
	all, _ := n.entries()
	return len(all)
}

func (n node) oneLine() bool {
	all, closing := n.entries()
	if len(all) == 0 {
		return n.inline
	}
	return !bytes.Contains(all[len(all)-1].first.BeforeExtra, []byte("\n")) && !bytes.Contains(*closing, []byte("\n"))
}

func (n node) at(i int) node {
	all, _ := n.entries()
	return node{all[i].last, n.doc, n.depth + 1, n.oneLine()}
}

// index returns the last member of that name, which is the one that the CLIs read, or -1.
func (n node) index(name string) int {
	all, _ := n.entries()
	for i, e := range slices.Backward(all) {
		if key, ok := e.first.Value.(hujson.Literal); ok && e.first != e.last && key.String() == name {
			return i
		}
	}
	return -1
}

// get returns a member, or a node with no Value.
func (n node) get(name string) node {
	if i := n.index(name); i >= 0 {
		return n.at(i)
	}
	return node{}
}

// text returns a string's content, or "".
func (n node) text() string {
	if n.Value != nil {
		if literal, ok := n.Value.Value.(hujson.Literal); ok && literal.Kind() == '"' {
			return literal.String()
		}
	}
	return ""
}

// is reports whether the node means the same as a value.
func (n node) is(value any) bool {
	if n.Value == nil {
		return false
	}
	plain := n.Clone()
	plain.Minimize()
	return plain.String() == encode(value, "", "")
}

// need returns a member that is an object or an array, as empty says, and adds it if it is missing.
func (n node) need(name, empty string) (node, error) {
	if n.index(name) < 0 {
		n.add(name, json.RawMessage(empty))
	}
	member := n.get(name)
	if member.Value.Value.Kind() != hujson.Kind(empty[0]) {
		return member, fmt.Errorf("%q is not of the form %s", name, empty[:1]+"…"+empty[1:])
	}
	return member, nil
}

func (n node) parse(value any, prefix, step string) hujson.Value {
	text := strings.ReplaceAll(encode(value, prefix, step), "\n", n.doc.end)
	parsed, _ := hujson.Parse([]byte(text)) // It was just encoded.
	return parsed
}

// set gives a member a value, and leaves alone one that has it.
func (n node) set(name string, value any) {
	member := n.get(name)
	if member.Value == nil {
		n.add(name, value)
	} else if !member.is(value) {
		member.Value.Value = n.parse(value, "", "").Value
	}
}

// split divides the space between entries into its comments and the white space after them.
func split(extra hujson.Extra) (comments, space hujson.Extra) {
	comments = bytes.TrimRight(extra, " \t\r\n")
	return slices.Clone(comments), slices.Clone(extra[len(comments):])
}

// add appends a member or an element, laid out like its neighbours.
func (n node) add(name string, value any) {
	all, closing := n.entries()
	comments, space := split(*closing)
	var added hujson.Value
	before := comments
	if n.oneLine() && !bytes.Contains(space, []byte("\n")) {
		added = n.parse(value, "", "")
	} else {
		indent := strings.Repeat(n.doc.step, n.depth+1)
		if len(all) > 0 && bytes.Contains(all[len(all)-1].first.BeforeExtra, []byte("\n")) {
			indent = indentOf(all[len(all)-1].first.BeforeExtra)
		}
		if !bytes.Contains(space, []byte("\n")) && len(all) == 0 {
			space = []byte(n.doc.end + strings.Repeat(n.doc.step, n.depth))
		}
		added = n.parse(value, indent, n.doc.step)
		before = append(comments, n.doc.end+indent...)
	}
	*closing = space
	// To the library, space after the last entry means a trailing comma.
	if len(all) > 0 && all[len(all)-1].last.AfterExtra != nil {
		added.AfterExtra = hujson.Extra{}
	}
	switch container := n.Value.Value.(type) {
	case *hujson.Object:
		added.BeforeExtra = hujson.Extra(" ")
		key := hujson.Value{BeforeExtra: before, Value: hujson.String(name)}
		container.Members = append(container.Members, hujson.ObjectMember{Name: key, Value: added})
	case *hujson.Array:
		added.BeforeExtra = before
		container.Elements = append(container.Elements, added)
	}
}

// remove takes an entry out, and keeps the comments before it.
func (n node) remove(i int) {
	all, closing := n.entries()
	next := closing
	if i+1 < len(all) {
		next = &all[i+1].first.BeforeExtra
	}
	comments, space := split(all[i].first.BeforeExtra)
	if len(comments) > 0 && bytes.Contains(space, []byte("\n")) && !bytes.HasPrefix(bytes.TrimLeft(*next, " \t\r"), []byte("\n")) {
		comments = append(comments, space...)
	}
	*next = append(comments, *next...)
	last := len(all) - 1
	if i == last && i > 0 {
		// The entry before becomes the last, and has a trailing comma only if the removed one had.
		previous := all[i-1].last
		if all[i].last.AfterExtra == nil {
			*closing = slices.Concat(previous.AfterExtra, *closing)
			previous.AfterExtra = nil
		} else if previous.AfterExtra == nil {
			previous.AfterExtra = hujson.Extra{}
		}
	} else if last == 0 && len(bytes.TrimSpace(*closing)) == 0 {
		*closing = nil
	}
	switch container := n.Value.Value.(type) {
	case *hujson.Object:
		container.Members = slices.Delete(container.Members, i, i+1)
	case *hujson.Array:
		container.Elements = slices.Delete(container.Elements, i, i+1)
	}
}

// prune removes a member that has nothing left in it, not even a comment.
func (n node) prune(name string) {
	all, closing := n.get(name).entries()
	if closing != nil && len(all) == 0 && len(*closing) == 0 {
		n.remove(n.index(name))
	}
}
