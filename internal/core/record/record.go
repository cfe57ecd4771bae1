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

// Header gives the ledger access to the common fields.
func (m *Meta) Header() *Meta { return m }

// Record is a pointer to one of the Kinds.
type Record interface {
	Header() *Meta
	// StoredAs names the record's kind in the ledger.
	StoredAs() string
}

// Kinds returns an empty record of each kind.
func Kinds() []Record {
	return []Record{
		&Review{}, &Candidate{}, &Assignment{}, &Claim{}, &Close{}, &Commit{},
		&Submission{}, &Exception{}, &Disposal{}, &Landed{}, &Defect{}, &Target{},
		&Roster{}, &Presence{}, &Pack{}, &History{}, &Pull{}, &Page{},
		&Delivery{}, &PagerCursor{}, &Checks{}, &Objection{}, &Forgetting{}, &Scan{},
	}
}

// New returns an empty record of the named kind, or nil when this version does not know it.
func New(kind string) Record {
	// Most records are of these two kinds, and Kinds allocates a record of every kind.
	switch kind {
	case (*Review).StoredAs(nil):
		return &Review{}
	case (*Candidate).StoredAs(nil):
		return &Candidate{}
	}
	for _, r := range Kinds() {
		if r.StoredAs() == kind {
			return r
		}
	}
	return nil
}

// Set is records of any kind, oldest first.
type Set []Record

// All returns the records of one kind, oldest first.
func All[T Record](s Set) []T {
	var found []T
	for _, r := range s {
		if typed, ok := r.(T); ok {
			found = append(found, typed)
		}
	}
	return found
}

// Last returns the newest record of one kind, or nil.
func Last[T Record](s Set) T {
	var last T
	for _, r := range s {
		if typed, ok := r.(T); ok {
			last = typed
		}
	}
	return last
}

// IsNews reports whether a record could change the mind of someone who is about to act on its thread.
func IsNews(r Record) bool {
	switch r := r.(type) {
	case *Review:
		return r.Outcome.IsVerdict()
	case *Candidate, *Exception, *Disposal:
		return true
	}
	return false
}
