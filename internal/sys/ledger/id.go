package ledger

import (
	"crypto/rand"
	"encoding/hex"
	"time"

	"seconder/internal/core/record"
)

// RandomHex returns so many random bytes, in hexadecimal.
func RandomHex(size int) string {
	random := make([]byte, size)
	rand.Read(random)
	return hex.EncodeToString(random)
}

// NewID draws an id. Its prefix tells a reader what it names.
func NewID(prefix string) string { return prefix + RandomHex(8) }

// ShortID is NewID for one that people type. It may well be taken, so its writer must be able to draw again.
func ShortID(prefix string) string { return prefix + RandomHex(4) }

// Stamp returns the header of a record that is made now.
func Stamp(id string) record.Meta {
	return record.Meta{ID: id, At: time.Now().UTC().Truncate(time.Millisecond)}
}

// NewMeta is Stamp with a new id.
func NewMeta(prefix string) record.Meta { return Stamp(NewID(prefix)) }
