package policy

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Set returns the policy text with one dotted key changed or added. The rest stays as it was typed:
// comments, order and line ends. The value is taken as on a command line: text needs no quotes,
// and a list is "a, b" or "[a, b]". The result always parses, so Set can mend a wrong value.
func Set(text []byte, name, typed string) ([]byte, error) {
	var wanted Policy
	k, err := wanted.key(name)
	if err != nil {
		return nil, err
	}
	if err := k.assign(typed); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	doc, err := load(text)
	if err != nil {
		return nil, err
	}
	before, broken := Parse(text)
	edited := restoreForm(text, doc.put(k))
	after, err := Parse(edited)
	if broken != nil && err != nil {
		return nil, err
	} else if broken != nil {
		before = after
	}
	// The edit is made on the text, so check that it means what was asked, and nothing more.
	if old, _ := before.key(name); err != nil || old.assign(typed) != nil || before.YAML() != after.YAML() {
		return nil, fmt.Errorf("cannot set %s in the way that %s is laid out; change it with seconder policy edit", name, File)
	}
	return edited, nil
}

func (p *Policy) key(name string) (key, error) {
	keys := p.keys()
	var names, related []string
	for _, k := range keys {
		if k.name == name {
			return k, nil
		}
		if section, leaf := k.split(); section == name && name != "" || leaf == name[strings.LastIndex(name, ".")+1:] {
			related = append(related, k.name)
		}
		names = append(names, k.name)
	}
	if near := nearest(name, names); near != "" && len(related) == 0 {
		related = []string{near}
	}
	if len(related) == 0 {
		return key{}, fmt.Errorf("unknown key %q; see the keys with seconder policy show", name)
	}
	return key{}, fmt.Errorf("unknown key %q; did you mean %s?", name, strings.Join(related, " or "))
}

// assign stores a value from the command line in the key's field.
func (k key) assign(typed string) error {
	if !utf8.ValidString(typed) {
		return errors.New("the value is not UTF-8; set your terminal to UTF-8 and type it again")
	}
	spelled := strings.TrimSpace(typed)
	switch k.value.(type) {
	case prose:
		spelled = quote(typed)
	case list:
		if !strings.HasPrefix(spelled, "[") {
			spelled = quoteAll(splitCommas(spelled))
		}
	}
	doc, err := load([]byte(spelled))
	if err == nil && doc.root == nil {
		return errors.New("the value is empty; give one")
	} else if err == nil {
		err = k.value.read(doc.root)
	}
	if located, ok := errors.AsType[*Error](err); ok {
		return errors.New(located.Problem)
	}
	return err
}

// restoreForm gives the edited text the original's byte order mark and line ends.
// Lines that the edit did not touch keep their own, even in a file that mixes them.
func restoreForm(original []byte, edited string) []byte {
	body, marked := bytes.CutPrefix(original, []byte(byteOrderMark))
	var old, ends []string
	for rest := string(body); strings.ContainsAny(rest, "\r\n"); {
		i := strings.IndexAny(rest, "\r\n")
		end := rest[i : i+1]
		if strings.HasPrefix(rest[i:], "\r\n") {
			end = "\r\n"
		}
		old, ends, rest = append(old, rest[:i]), append(ends, end), rest[i+len(end):]
	}
	var out []byte
	if marked {
		out = append(out, byteOrderMark...)
	}
	lines, next, end := strings.Split(edited, "\n"), 0, "\n"
	for i, line := range lines[:len(lines)-1] {
		// Up to the edit the lines pair up from the top, and after it from the bottom.
		fromBottom := i + len(old) - (len(lines) - 1)
		if next == i && i < len(old) {
			if end = ends[i]; old[i] == line {
				next++
			}
		} else if fromBottom >= 0 && old[fromBottom] == line {
			end = ends[fromBottom]
		}
		out = append(append(out, line...), end...)
	}
	return slices.Concat(out, []byte(lines[len(lines)-1]))
}
