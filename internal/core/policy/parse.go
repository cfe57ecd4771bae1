package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
)

// Error is a fault in a policy's text.
type Error struct {
	// Line counts from 1.
	Line int
	// Problem says what is wrong and how to mend it.
	Problem string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", File, e.Line, e.Problem) }

// at gives err the node's line, unless it has a line already.
func at(node ast.Node, err error) *Error {
	if located, ok := errors.AsType[*Error](err); ok {
		return located
	}
	return &Error{node.GetToken().Position.Line, err.Error()}
}

// Parse reads a policy file. Keys that it leaves out keep their defaults, so empty text is Default.
// An error names the file and the line.
func Parse(text []byte) (Policy, error) {
	doc, err := load(text)
	if err != nil {
		return Policy{}, err
	}
	p := Default()
	if doc.root != nil {
		if err := readKeys(doc.root, "", p.keys()); err != nil {
			return Policy{}, err
		}
	}
	return p, nil
}

// readKeys stores the entries of one section, or of the top level, in the keys' fields.
func readKeys(node ast.Node, section string, keys []key) error {
	if _, empty := node.(*ast.NullNode); empty {
		return nil
	}
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		if section == "" {
			return at(node, errors.New("expected keys; write lines such as mode: enforce, with a space after the colon"))
		}
		return at(node, fmt.Errorf("%s: expected keys; write each as key: value on an indented line below", section))
	}
	seen := map[string]int{}
	for _, entry := range mapping.Values {
		name := nameOf(entry)
		if line, twice := seen[name]; twice {
			return at(entry.Key, fmt.Errorf("%s is already set on line %d; keep one of the two", name, line))
		}
		seen[name] = entry.Key.GetToken().Position.Line
		if err := readEntry(entry, section, keys); err != nil {
			return err
		}
	}
	return nil
}

func readEntry(entry *ast.MappingValueNode, section string, keys []key) error {
	name := nameOf(entry)
	if section == "" && isSection(name, keys) {
		return readKeys(entry.Value, name, keys)
	}
	i := slices.IndexFunc(keys, func(k key) bool {
		home, leaf := k.split()
		return home == section && leaf == name
	})
	if i < 0 {
		return at(entry.Key, unknownKey(section, name, keys))
	}
	if err := keys[i].value.read(entry.Value); err != nil {
		located := at(entry.Key, err)
		return &Error{located.Line, keys[i].name + ": " + located.Problem}
	}
	return nil
}

func nameOf(entry *ast.MappingValueNode) string { return entry.Key.GetToken().Value }

func isSection(name string, keys []key) bool {
	return slices.ContainsFunc(keys, func(k key) bool { return strings.HasPrefix(k.name, name+".") })
}
