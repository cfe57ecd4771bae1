package council

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// fields reads one object of a packet, and names the path of each field that is wrong.
type fields struct {
	object
	path string
	errs *problems
}

func (f fields) has(key string) bool { return f.get(key) != nil }

func (f fields) wrong(key, want string) {
	f.errs.add("%s%s is %s%s; it must be %s", f.path, key, f.get(key).kind(), f.misspelt(key), want)
}

// misspelt points to a key that was probably meant for an absent one.
func (o object) misspelt(key string) string {
	if o.get(key) != nil {
		return ""
	}
	for _, other := range slices.Sorted(maps.Keys(o)) {
		if strings.EqualFold(strings.NewReplacer("_", "", "-", "", " ", "").Replace(other), key) {
			return fmt.Sprintf(" (%s is another key: spelling and letter case count)", quote(other))
		}
	}
	return ""
}

// child returns a required object.
func (f fields) child(key, with string) (fields, bool) {
	o := f.get(key).object()
	if o == nil {
		f.wrong(key, "an object "+with)
	}
	return fields{object: o, path: f.path + key + ".", errs: f.errs}, o != nil
}

// text returns a required text.
func (f fields) text(key, purpose string) string {
	text := f.get(key).text()
	if text == "" {
		f.wrong(key, "text that "+purpose)
	}
	return text
}

// id returns a required text of ASCII letters, digits and the given signs.
func (f fields) id(key, signs string) string {
	id := f.get(key).text()
	isForeign := func(r rune) bool { return !isASCIILetter(r) && !isDigit(r) && !strings.ContainsRune(signs, r) }
	if id == "" || strings.ContainsFunc(id, isForeign) {
		f.wrong(key, "an id made of A-Z a-z 0-9 "+strings.Join(strings.Split(signs, ""), " "))
	}
	return id
}

// list returns a required list, or nil if any of it is wrong.
func (f fields) list(key, of string) []string {
	var texts []string
	for i, element := range f.get(key).elements() {
		text := element.text()
		if text == "" {
			f.errs.add("%s%s[%d] is %s; it must be text", f.path, key, i, element.kind())
			return nil
		}
		texts = append(texts, text)
	}
	if texts == nil {
		f.wrong(key, "a non-empty array of "+of)
	}
	return texts
}

// flag returns an optional boolean.
func (f fields) flag(key string) bool {
	written := string(f.get(key))
	if f.has(key) && written != "true" && written != "false" {
		f.wrong(key, "true or false")
	}
	return written == "true"
}

func isDigit(r rune) bool       { return '0' <= r && r <= '9' }
func isASCIILetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
