package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Row is a record as it is stored, with any fields that this version does not know.
type Row struct {
	Kind string
	Body []byte
	// Keys are the hashes of the keys that the record is filed under. They are the same in every project.
	Keys []int64
}

// ErrUnknownKind means that a record is from a newer version.
var ErrUnknownKind = errors.New("a record of an unknown kind")

// Decode returns the record, and refuses what seconder could not have stored.
func (row Row) Decode() (Record, error) {
	r := New(row.Kind)
	if r == nil {
		return nil, fmt.Errorf("%w, %.40q", ErrUnknownKind, row.Kind)
	}
	if err := json.Unmarshal(row.Body, r); err != nil {
		return nil, err
	}
	if !utf8.Valid(row.Body) {
		return nil, errors.New("it is not UTF-8")
	}
	if id := r.Header().ID; !isValidID(id) {
		return nil, fmt.Errorf("%.70q is no id of a record", id)
	}

	history, imported := r.(*History)
	if !imported {
		return r, nil
	}
	if history.Kind == history.StoredAs() {
		return nil, errors.New("history holds history")
	}
	_, err := history.Original()
	return history, err
}

func isValidID(id string) bool {
	const longest = 64
	return id != "" && len(id) <= longest && !strings.ContainsFunc(id, unicode.IsControl)
}

// History holds a record that was imported. Nothing shows that it is true, so it is only ever
// displayed. At and By say when it was imported, and by whom.
type History struct {
	Meta
	Kind string          `json:"kind"`
	Body json.RawMessage `json:"body"`
	By   Caller          `json:"by"`
}

// StoredAs implements Record.
func (*History) StoredAs() string { return "history" }

// Original returns the record as the imported file had it.
func (h *History) Original() (Record, error) { return Row{Kind: h.Kind, Body: h.Body}.Decode() }

// TextsOf returns the stored texts that a record names. Some may be empty.
func TextsOf(r Record) []Digest {
	switch r := r.(type) {
	case *Candidate:
		return []Digest{r.Patch}
	case *Review:
		return []Digest{r.Prompt, r.Reply}
	case *Pack:
		return []Digest{r.Content}
	case *History:
		original, _ := r.Original() // A record that cannot be decoded names no texts.
		return TextsOf(original)
	}
	return nil
}
