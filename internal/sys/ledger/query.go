package ledger

import (
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"strings"
)

func hashOf(name string) int64 {
	sum := sha256.Sum256([]byte(name))
	return int64(binary.BigEndian.Uint64(sum[:]) >> 1)
}

func (l *Ledger) hash(key Key) int64 { return l.place(hashOf(string(key))) }

// place joins the project and a key's hash so that either can be taken out again, as an export needs.
func (l *Ledger) place(hash int64) int64 { return hashOf("project "+l.project) ^ hash }

func (l *Ledger) hashes(keys []Key) []int64 {
	hashes := make([]int64, len(keys))
	for i, key := range keys {
		hashes[i] = l.hash(key)
	}
	return hashes
}

// query collects a statement's arguments, so that its text holds only placeholders and numbers.
type query struct {
	*Ledger
	args []any
}

func (q *query) arg(value any) string {
	q.args = append(q.args, value)
	return "$" + strconv.Itoa(len(q.args))
}

// anyOf is a condition on the keys.
func (q *query) anyOf(keys ...Key) string { return q.among(q.hashes(keys)) }

func (q *query) among(hashes []int64) string {
	if len(hashes) == 1 {
		return "key = " + q.arg(hashes[0])
	}
	if q.postgres {
		return "key = ANY(" + q.arg(hashes) + ")"
	}
	numbers := make([]string, len(hashes))
	for i, hash := range hashes {
		numbers[i] = strconv.FormatInt(hash, 10)
	}
	return "key IN (" + strings.Join(numbers, ",") + ")"
}

// bytesOf selects a text column in the form that its driver copies least.
func (l *Ledger) bytesOf(column string) string {
	if l.postgres {
		return column
	}
	return "CAST(" + column + " AS BLOB)"
}
