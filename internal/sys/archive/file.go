package archive

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"

	"seconder/internal/core/record"
)

// MaxSize is the largest file that can be imported.
const MaxSize int64 = 64 << 30

// maxText is above the limits on a patch, a reply and a server's pack, each of which is held in memory.
const maxText = 128 << 20

// Check reads a whole export, and returns an error unless it is sound.
func Check(from io.Reader) (Summary, error) {
	ids := map[string]bool{}
	named := map[record.Digest]bool{}
	present := map[record.Digest]bool{"": true}
	s, err := read(from, func(item Item) error {
		if item.Type != Record {
			sum := sha256.New()
			size, err := io.Copy(sum, item.Content)
			if size <= maxText {
				present[record.Digest(hex.EncodeToString(sum.Sum(nil)))] = true
			} else if item.Type == Text {
				return damaged("a text is over the limit of %d MiB", maxText>>20)
			}
			return err
		}
		id := item.Record.Header().ID
		if ids[id] {
			return damaged("two records have the id %q", id)
		}
		ids[id] = true
		for _, digest := range record.TextsOf(item.Record) {
			named[digest] = true
		}
		return nil
	})
	if err != nil {
		return s, err
	}
	for digest := range named {
		if !present[digest] {
			return s, damaged("it lacks the text %.12q", digest)
		}
	}
	return s, nil
}

// ReadText returns all of an item's content.
func (i Item) ReadText() (string, error) {
	text, err := io.ReadAll(io.LimitReader(i.Content, maxText+1))
	if len(text) > maxText {
		return "", damaged("a %s is over the limit of %d MiB", i.Type, maxText>>20)
	}
	return string(text), err
}

// File is a private copy of a sound export, which nobody can change between its check and its use.
type File struct {
	Summary
	spool *os.File
	size  int64
}

// Receive copies an export to scratch space, and checks it on the way.
func Receive(from io.Reader) (*File, error) {
	spool, err := os.CreateTemp("", "seconder-import-")
	if err != nil {
		return nil, fmt.Errorf("make scratch space: %w; set TMPDIR to a folder that can be written", err)
	}
	os.Remove(spool.Name()) // It then goes with the process, however that ends.
	limited := &io.LimitedReader{R: from, N: MaxSize + 1}
	summary, err := Check(io.TeeReader(limited, spool))
	if limited.N == 0 {
		err = fmt.Errorf("the export is over the limit of %d GiB, and nothing was stored; "+
			"move a ledger so large with its database's own tools", MaxSize>>30)
	}
	if err != nil {
		return nil, errors.Join(err, spool.Close())
	}
	return &File{summary, spool, MaxSize + 1 - limited.N}, nil
}

// Bytes returns the file from its start.
func (f *File) Bytes() io.Reader { return io.NewSectionReader(f.spool, 0, f.size) }

// Each hands over the items in order.
func (f *File) Each(do func(Item) error) error {
	_, err := read(f.Bytes(), do)
	return err
}

// Close drops the copy.
func (f *File) Close() error { return f.spool.Close() }
