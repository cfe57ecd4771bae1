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
	// Keys are the hashes of what it is filed under, which are the same in every project.
	Keys []int64
}

// ErrUnknownKind means that a record is from a newer version.
var ErrUnknownKind = errors.New("a record of an unknown kind")

// Decode returns the record, and refuses what seconder could not have stored.
func (row Row) Decode() (Record, error) {
	r := New(row.Kind)
	if r == nil {
		return nil, fmt.Errorf("%w, %.40q", ErrUnknownKind, row.Kind)
	} else if err := json.Unmarshal(row.Body, r); err != nil {
		return nil, err
	} else if !utf8.Valid(row.Body) {
		return nil, errors.New("it is not UTF-8")
	} else if id := r.Header().ID; id == "" || len(id) > 64 || strings.ContainsFunc(id, unicode.IsControl) {
		return nil, fmt.Errorf("%.70q is no id of a record", id)
	}
	h, wraps := r.(*History)
	if !wraps {
		return r, nil
	} else if h.Kind == h.StoredAs() {
		return nil, errors.New("history holds history")
	}
	_, err := h.Original()
	return h, err
}

// History holds a record that was imported. Nothing shows that it is true, so it is only ever
// displayed. At and By are those of the import.
type History struct {
	Meta
	Kind string          `json:"kind"`
	Body json.RawMessage `json:"body"`
	By   Caller          `json:"by"`
}

// StoredAs implements Record.
func (*History) StoredAs() string { return "history" }

// Original returns the record that the file had.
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
		original, _ := r.Original()
		return TextsOf(original)
	}
	return nil
}
