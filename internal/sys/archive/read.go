package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"seconder/internal/core/record"
)

const maxLine = 64 << 20

// Item is a record, a text or a pack.
type Item struct {
	Type Type
	// Row and Record are the same record, as it is stored and decoded.
	Row    record.Row
	Record record.Record
	// Content is a text or a pack. It can be read until the next item comes.
	Content io.Reader
}

var errNoExport = errors.New("the file is not an export, and nothing was stored; " +
	"make one with seconder export, and unpack one that is compressed")

func newer(format string, args ...any) error {
	return fmt.Errorf("the export %s, from a newer seconder than this one, and nothing was stored; upgrade seconder",
		fmt.Sprintf(format, args...))
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("the export is damaged (%s), and nothing was stored; copy it again, or make a new one",
		fmt.Sprintf(format, args...))
}

// reader takes the checksum of lines without their ends, so that no byte-order mark or CRLF changes it.
type reader struct {
	in    *bufio.Reader
	text  []byte
	sum   hash.Hash
	count int
	// now is the line that was read last.
	now line
}

// scan returns the next line that is not blank, or nothing at the end. A bufio.Scanner would search a long
// line anew for each piece of it that arrives.
func (r *reader) scan() ([]byte, error) {
	r.text = r.text[:0]
	for len(r.text) <= maxLine {
		piece, err := r.in.ReadSlice('\n')
		r.text = append(r.text, piece...)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		atEnd := errors.Is(err, io.EOF)
		if err != nil && !atEnd {
			return nil, err
		}
		text := bytes.TrimSpace(r.text)
		if len(text) > 0 || atEnd {
			return text, nil
		}
		r.text = r.text[:0]
	}
	return nil, bufio.ErrTooLong
}

func (r *reader) next() error {
	r.now = line{}
	text, err := r.scan()
	unread := json.Unmarshal(text, &r.now)
	if err == nil && unread != nil && r.count > 0 {
		// A last line that breaks off is told from a damaged one by what follows it.
		text, err = r.scan()
	}
	switch {
	case err != nil && !errors.Is(err, bufio.ErrTooLong):
		return err
	case r.count == 0 && r.now.Type != start:
		return errNoExport
	case r.count == 0 && r.now.Format > Format:
		return newer("has format %d", r.now.Format)
	case err != nil:
		return damaged("a line is over the limit of %d MiB", maxLine>>20)
	case len(text) == 0:
		return fmt.Errorf("the export is cut off after line %d, and nothing was stored; copy it again, or make a new one", r.count)
	case unread != nil:
		return damaged("line %d: %.200s", r.count+1, unread)
	case r.now.Type != end:
		r.count++
		r.sum.Write(text)
		r.sum.Write([]byte{'\n'})
	}
	return nil
}

// Read gives the content that starts on the present line.
func (r *reader) Read(into []byte) (int, error) {
	for len(r.now.Data) == 0 {
		if !r.now.More {
			return 0, io.EOF
		}
		was := r.now.Type
		if err := r.next(); err != nil {
			return 0, err
		}
		if r.now.Type != was {
			return 0, damaged("a %s breaks off at line %d", was, r.count)
		}
	}
	n := copy(into, r.now.Data)
	r.now.Data = r.now.Data[n:]
	return n, nil
}

// read hands over each item. Only when it returns no error are they known to be sound.
func read(from io.Reader, each func(Item) error) (Summary, error) {
	r := &reader{in: bufio.NewReader(transform.NewReader(from, unicode.BOMOverride(transform.Nop))), sum: sha256.New()}
	if err := r.next(); err != nil {
		return Summary{}, err
	}
	if r.now.Format < 1 || (r.now.From != Clone && r.now.From != Server) {
		return Summary{}, damaged("its first line lacks the format or the origin")
	}
	s := Summary{Format: r.now.Format, From: r.now.From}
	// An unknown kind is a newer one only in a file whose checksum is right.
	var unknown error
	for {
		if err := r.next(); err != nil {
			return s, err
		}
		item := Item{Type: r.now.Type, Content: r}
		switch item.Type {
		case end:
			return s, cmp.Or(r.finish(), unknown)
		case Text:
			s.Texts++
		case Pack:
			s.Packs++
		case Record:
			s.Records++
			decoded, err := r.record()
			if errors.Is(err, record.ErrUnknownKind) {
				unknown = newer("holds %v", err)
				continue
			}
			if err != nil {
				return s, damaged("line %d: %.200s", r.count, err)
			}
			item = decoded
		default:
			return s, damaged("line %d has the type %.40q", r.count, item.Type)
		}
		if err := each(item); err != nil {
			return s, err
		}
		if _, err := io.Copy(io.Discard, r); err != nil {
			return s, err
		}
	}
}

func (r *reader) record() (Item, error) {
	item := Item{Type: Record, Content: r, Row: record.Row{Kind: r.now.Kind, Body: r.now.Body}}
	for _, k := range r.now.Keys {
		item.Row.Keys = append(item.Row.Keys, int64(k))
	}
	decoded, err := item.Row.Decode()
	item.Record = decoded
	return item, err
}

func (r *reader) finish() error {
	rest, err := r.scan()
	switch {
	case r.now.Lines != r.count:
		return damaged("it has %d lines before its last, which says %d", r.count, r.now.Lines)
	case r.now.SHA256 != hex.EncodeToString(r.sum.Sum(nil)):
		return damaged("its checksum does not match")
	case len(rest) > 0 || errors.Is(err, bufio.ErrTooLong):
		return damaged("there is more after its last line")
	}
	return err
}
