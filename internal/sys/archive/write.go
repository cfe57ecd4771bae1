// Package archive is the file that a ledger is exported to: lines of JSON, closed by a count and a
// checksum. Its names are a stored format, which docs/reference/files.md describes.
package archive

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"hash"
	"io"
	"strconv"
	"time"

	"seconder/internal/core/record"
)

// Format is the version of the file.
const Format = 2

// WithObjections is the first format whose ledger has objection records.
const WithObjections = 2

// Type says what a line holds.
type Type string

// The types. A text and a pack can each take several lines.
const (
	start  Type = "seconder-export"
	Record Type = "record"
	Text   Type = "text"
	Pack   Type = "pack"
	end    Type = "end"
)

// Origin is where a file says that it is from. Anyone can write either.
type Origin string

// The origins.
const (
	Clone  Origin = "clone"
	Server Origin = "server"
)

// Summary says what a file holds.
type Summary struct {
	Format  int    `json:"-"`
	From    Origin `json:"from"`
	Records int    `json:"records"`
	Texts   int    `json:"texts"`
	Packs   int    `json:"packs"`
}

type line struct {
	Type Type `json:"type"`

	Format int       `json:"format,omitempty"`
	From   Origin    `json:"from,omitempty"`
	At     time.Time `json:"at,omitzero"`

	Kind string          `json:"kind,omitempty"`
	Body json.RawMessage `json:"body,omitempty"`
	Keys []key           `json:"keys,omitempty"`

	Data []byte `json:"data,omitempty"`
	More bool   `json:"more,omitempty"`

	Lines  int    `json:"lines,omitempty"`
	SHA256 string `json:"sha256,omitempty"`
}

// key is written in hexadecimal, since many readers of JSON round a number of 63 bits.
type key int64

func (k key) MarshalText() ([]byte, error) { return strconv.AppendInt(nil, int64(k), 16), nil }

func (k *key) UnmarshalText(text []byte) error {
	n, err := strconv.ParseInt(string(text), 16, 64)
	*k = key(n)
	return err
}

// pieceSize is how much of a text or a pack goes on one line.
const pieceSize = 1 << 20

// Writer writes a file. Without Close it has no last line, and so is never imported.
type Writer struct {
	out   *bufio.Writer
	sum   hash.Hash
	lines int
	piece []byte
}

// NewWriter writes the first line.
func NewWriter(to io.Writer, from Origin) (*Writer, error) {
	w := &Writer{out: bufio.NewWriterSize(to, 64<<10), sum: sha256.New(), piece: make([]byte, pieceSize)}
	return w, w.write(line{Type: start, Format: Format, From: from, At: time.Now().UTC().Truncate(time.Second)})
}

func (w *Writer) write(l line) error {
	w.lines++
	return json.NewEncoder(io.MultiWriter(w.sum, w.out)).Encode(l)
}

// Record writes a record as it is stored.
func (w *Writer) Record(row record.Row) error {
	l := line{Type: Record, Kind: row.Kind, Body: row.Body}
	for _, k := range row.Keys {
		l.Keys = append(l.Keys, key(k))
	}
	return w.write(l)
}

// Content writes a Text or a Pack.
func (w *Writer) Content(t Type, content io.Reader) error {
	for {
		n, err := io.ReadFull(content, w.piece)
		more := err == nil
		if !more && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
		if err := w.write(line{Type: t, Data: w.piece[:n], More: more}); err != nil {
			return err
		}
		if !more {
			return nil
		}
	}
}

// Close writes the last line.
func (w *Writer) Close() error {
	if err := w.write(line{Type: end, Lines: w.lines, SHA256: hex.EncodeToString(w.sum.Sum(nil))}); err != nil {
		return err
	}
	return w.out.Flush()
}
