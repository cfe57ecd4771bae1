package review

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// answers returns the JSON objects in text that carry the token, whatever surrounds them.
func answers(text, token string) ([]*object, error) {
	var found []*object
	var outside strings.Builder
	// Each brace may start an object that fails only at the end of the text. The budget on bytes
	// read keeps that linear, and is far above what prose and code use.
	budget := 4*len(text) + 16<<20
	last, taken := strings.LastIndex(text, token), 0
	for at := 0; at < last; at++ {
		if text[at] != '{' || !strings.HasPrefix(strings.TrimLeft(text[at+1:], " \t\r\n"), `"`) {
			continue
		}
		source := strings.NewReader(text[at:])
		var raw json.RawMessage
		err := json.NewDecoder(source).Decode(&raw)
		if budget -= len(text) - at - source.Len(); budget < 0 {
			return nil, errors.New("the reply holds too much broken or nested JSON to find an answer in it")
		}
		if err != nil {
			continue
		}
		if !bytes.Contains(raw, []byte(token)) {
			at += len(raw) - 1
			continue
		}
		o := readObject(raw)
		if strings.TrimSpace(o.loose("token")) != token {
			continue // It may wrap the answer.
		}
		// Without either key this is no attempt at an answer; the packet, for one, has the token too.
		if o.members["verdict"] != nil || o.members["findings"] != nil {
			found = append(found, o)
		}
		outside.WriteString(text[taken:at])
		taken = at + len(raw)
		at = taken - 1
	}
	outside.WriteString(text[taken:])

	// A rejection that was cut off or mistyped must not leave an earlier approval standing alone.
	broken, err := regexp.MatchString(`(?i:token)["']\s*:\s*["']`+regexp.QuoteMeta(token)+`(["']|\s*$)`, outside.String())
	if broken {
		err = errors.New("the reply holds an answer that is cut off or is not valid JSON")
	}
	return found, err
}

// object is a JSON object whose keys are read in any letter case. It keeps the first fault in err.
// Decoding into a struct would let the last of two "verdict" keys win in silence.
type object struct {
	members map[string]json.RawMessage
	err     error
}

func readObject(raw json.RawMessage) *object {
	o := &object{members: map[string]json.RawMessage{}}
	in := json.NewDecoder(bytes.NewReader(raw))
	if first, _ := in.Token(); first != json.Delim('{') {
		o.fail(errors.New("the answer has a finding or a settlement that is not an object"))
		return o
	}
	for in.More() {
		var value json.RawMessage
		var compact bytes.Buffer
		name, err := in.Token()
		if err = cmp.Or(err, in.Decode(&value), json.Compact(&compact, value)); err != nil {
			o.fail(fmt.Errorf("the answer is not valid JSON: %w", err))
			return o
		}
		key := strings.ToLower(fmt.Sprint(name))
		if earlier, ok := o.members[key]; ok && !bytes.Equal(earlier, compact.Bytes()) {
			o.fail(fmt.Errorf("the answer gives two values for %.40q", key))
		}
		o.members[key] = compact.Bytes()
	}
	return o
}

func (o *object) fail(err error) { o.err = cmp.Or(o.err, err) }

// decode leaves into alone when the key is absent or null.
func (o *object) decode(key, want string, into any) {
	if raw := o.members[key]; raw != nil && json.Unmarshal(raw, into) != nil {
		o.fail(fmt.Errorf("%q in the answer is not %s", key, want))
	}
}

func (o *object) text(key string) (text string) {
	o.decode(key, "a string", &text)
	return text
}

// loose is text for a value that may be unreadable: any other type gives its JSON.
func (o *object) loose(key string) (text string) {
	if json.Unmarshal(o.members[key], &text) != nil {
		return string(o.members[key])
	}
	return text
}

// each visits the objects in a list.
func (o *object) each(key string, visit func(*object)) {
	var items []json.RawMessage
	if o.decode(key, "a list", &items); len(items) > maxItems {
		o.fail(fmt.Errorf("%q in the answer is past the limit of %d entries", key, maxItems))
		return
	}
	for _, raw := range items {
		item := readObject(raw)
		visit(item)
		o.fail(item.err)
	}
}
