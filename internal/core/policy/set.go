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
	before, beforeErr := Parse(text)
	wasBroken := beforeErr != nil
	edited := restoreForm(text, doc.put(k))
	after, err := Parse(edited)
	if err != nil {
		if wasBroken {
			return nil, err
		}
		return nil, badLayout(name)
	}
	if wasBroken {
		// The edit has mended the file, so there is no earlier policy to compare with.
		before = after
	}

	// The edit is made on the text, so check that it means what was asked, and nothing more.
	old, err := before.key(name)
	if err != nil {
		return nil, err
	}
	if err := old.assign(typed); err != nil {
		return nil, badLayout(name)
	}
	if before.YAML() != after.YAML() {
		return nil, badLayout(name)
	}
	return edited, nil
}

func badLayout(name string) error {
	return fmt.Errorf("cannot set %s in the way that %s is laid out; change it with seconder policy edit", name, File)
}

// key returns the setting with a dotted name, bound to its field of p. An error suggests the keys that may be meant.
func (p *Policy) key(name string) (key, error) {
	keys := p.keys()
	lastPart := name[strings.LastIndex(name, ".")+1:]
	var names, related []string
	for _, k := range keys {
		if k.name == name {
			return k, nil
		}
		section, leaf := k.split()
		if (name != "" && section == name) || leaf == lastPart {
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
	if err != nil {
		return withoutLine(err)
	}
	if doc.root == nil {
		return errors.New("the value is empty; give one")
	}
	if err := k.value.read(doc.root); err != nil {
		return withoutLine(err)
	}
	return nil
}

// withoutLine takes the file and the line off an error about a value that came from the command line.
func withoutLine(err error) error {
	if located, ok := errors.AsType[*Error](err); ok {
		return errors.New(located.Problem)
	}
	return err
}

// restoreForm gives the edited text the original's byte order mark and line ends.
// Lines that the edit did not touch keep their own, even in a file that mixes them.
func restoreForm(original []byte, edited string) []byte {
	body, marked := bytes.CutPrefix(original, []byte(byteOrderMark))
	old := endedLines(string(body))
	var out []byte
	if marked {
		out = append(out, byteOrderMark...)
	}
	lines := strings.Split(edited, "\n")
	last := len(lines) - 1
	unchanged := 0 // This many lines at the top are as they were.
	end := "\n"    // A new line ends as the line before it does.
	for i, line := range lines[:last] {
		// Up to the edit the lines pair up from the top, and after it from the bottom.
		fromBottom := i + len(old) - last
		switch {
		case unchanged == i && i < len(old):
			end = old[i].end
			if old[i].text == line {
				unchanged++
			}
		case fromBottom >= 0 && old[fromBottom].text == line:
			end = old[fromBottom].end
		}
		out = append(out, line...)
		out = append(out, end...)
	}
	return slices.Concat(out, []byte(lines[last]))
}

// endedLine is a line of a file, and the "\n", "\r\n" or "\r" that ends it.
type endedLine struct{ text, end string }

// endedLines splits text into lines. It leaves out a last line that has no end.
func endedLines(text string) []endedLine {
	var lines []endedLine
	for {
		i := strings.IndexAny(text, "\r\n")
		if i < 0 {
			return lines
		}
		end := text[i : i+1]
		if strings.HasPrefix(text[i:], "\r\n") {
			end = "\r\n"
		}
		lines = append(lines, endedLine{text: text[:i], end: end})
		text = text[i+len(end):]
	}
}
