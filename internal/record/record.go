// Package record defines what the ledger stores. Its JSON names are a stored format:
// fields may be added, and never renamed or given another meaning.
package record

import (
	"crypto/sha256"
	"encoding/hex"
	"time"
)

// Meta is what every record carries. The ledger sets Seq, which orders all records.
type Meta struct {
	ID  string    `json:"id"`
	Seq int64     `json:"seq,omitempty"`
	At  time.Time `json:"at"`
}

// Digest names stored text by its SHA-256.
type Digest string

// DigestOf returns the name under which text is stored.
func DigestOf(text []byte) Digest {
	sum := sha256.Sum256(text)
	return Digest(hex.EncodeToString(sum[:]))
}
