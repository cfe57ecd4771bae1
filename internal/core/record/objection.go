package record

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
)

// Objection makes a candidate findable by its edits, once something stands against them. What stands is in
// the candidate's reviews and holds. Package objection explains how the edits are matched.
type Objection struct {
	Meta
	Candidate string `json:"candidate"`
	// Edits is set in a candidate's first record only.
	Edits *Edits `json:"edits,omitempty"`
	// Findings are the blocking findings of the review that this record was stored with.
	Findings []Finding `json:"findings,omitempty"`
}

// StoredAs implements Record.
func (*Objection) StoredAs() string { return "objection" }

// Edits is the fingerprint of a change. It holds paths and hashes, and none of the code.
type Edits struct {
	Files []FileEdits `json:"files"`
}

// FileEdits is what a change does to one file.
type FileEdits struct {
	Path Path `json:"path"`
	// From is the file's name before the change, if the change renames it.
	From    Path `json:"from,omitempty"`
	Created bool `json:"created,omitempty"`
	// Transient is set when a later commit of the change takes these edits back.
	Transient bool   `json:"passing,omitempty"`
	Edits     []Edit `json:"edits"`
}

// Edit is one unbroken stretch of changed lines, with the lines that stood around it before the change.
type Edit struct {
	// At counts the lines of the old file that come before it.
	At      int   `json:"at,omitempty"`
	Above   Lines `json:"above,omitempty"`
	Removed Lines `json:"removed,omitempty"`
	Added   Lines `json:"added,omitempty"`
	Below   Lines `json:"below,omitempty"`
	// Header marks what has no lines of its own: a new name or mode, an empty file, or binary content.
	Header bool `json:"header,omitempty"`
	// Fleeting marks lines that a later commit removes again. They have no place.
	Fleeting bool `json:"fleeting,omitempty"`
}

// Weight says how much a line tells about the change that has it.
type Weight uint8

// The weights, lightest first.
const (
	// Trivial is a blank line, or brackets.
	Trivial Weight = iota
	// Routine is an import, an error check or a licence notice.
	Routine
	// Plain has only common words, or is a line that the target has already.
	Plain
	// Telling identifies the change within its file.
	Telling
	// Distinct identifies the change in any file.
	Distinct
)

// Line is the hash of a line, with its weight in the lowest three bits.
type Line uint64

const weightBits = 7

// Weight returns the line's weight.
func (l Line) Weight() Weight { return Weight(l & weightBits) }

// Hash returns the line without its weight. Two lines are the same text when their hashes are equal.
func (l Line) Hash() Line { return l &^ weightBits }

// Weighing returns the same line with another weight.
func (l Line) Weighing(w Weight) Line { return l.Hash() | Line(w) }

// Lines is stored as base64, at eight bytes for each line.
type Lines []Line

// MarshalText implements encoding.TextMarshaler.
func (lines Lines) MarshalText() ([]byte, error) {
	packed := make([]byte, 0, 8*len(lines))
	for _, l := range lines {
		packed = binary.BigEndian.AppendUint64(packed, uint64(l))
	}
	return base64.RawStdEncoding.AppendEncode(nil, packed), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (lines *Lines) UnmarshalText(text []byte) error {
	packed, err := base64.RawStdEncoding.AppendDecode(nil, text)
	if err != nil {
		return err
	}
	if len(packed)%8 != 0 {
		return errors.New("a list of line hashes is cut off")
	}
	*lines = make(Lines, len(packed)/8)
	for i := range *lines {
		(*lines)[i] = Line(binary.BigEndian.Uint64(packed[8*i:]))
	}
	return nil
}
