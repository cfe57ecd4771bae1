// Package keys names what records are filed under in the ledger. A record is found only by the keys
// that it was stored with, so every string here is a stored format and must never change.
package keys

import (
	"fmt"
	"slices"

	"seconder/internal/core/objection"
	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
)

const (
	// Pause finds pauses and their ends.
	Pause ledger.Key = "pause"
	// Standing finds the assignments that name a role or a seat, and their ends.
	Standing ledger.Key = "standing"
	// Announced finds the waivers that leads gave.
	Announced ledger.Key = "announced"
	// FalseHits finds the acts that call a scan's hits false.
	FalseHits ledger.Key = "false hits"
	// ImportedEvent finds the imported history that the log lists. No decision reads an imported record.
	ImportedEvent ledger.Key = "imported event"
)

// Thread finds all of a thread's records.
func Thread(thread string) ledger.Key { return ledger.Key("thread " + thread) }

// Pages finds a thread's pages and their deliveries, which no decision reads.
func Pages(thread string) ledger.Key { return ledger.Key("pages " + thread) }

// Presence finds a seat's leases.
func Presence(member string) ledger.Key { return ledger.Key("presence " + member) }

// Pull finds the drive's records of a pull request.
func Pull(number int) ledger.Key { return ledger.Key(fmt.Sprint("pull ", number)) }

// Scan finds the scans of a head for secrets.
func Scan(head string) ledger.Key { return ledger.Key("scan " + head) }

// Commit finds the notes of who made a commit.
func Commit(id string) ledger.Key { return ledger.Key("commit " + id) }

// Objections finds a candidate's objection records, the acts that were shown them, and the candidates that inherit them.
func Objections(candidate string) ledger.Key { return ledger.Key(objection.CandidateKey(candidate)) }

// Settles finds the reviews that settle a finding, in whatever thread.
func Settles(finding string) ledger.Key { return ledger.Key("settles " + finding) }

// Assigned finds the assignments of a candidate.
func Assigned(candidate string) ledger.Key { return ledger.Key("assigned " + candidate) }

// AssignedPaths finds the assignments of the candidates that touch any of the paths.
func AssignedPaths(paths []string) []ledger.Key {
	keys := make([]ledger.Key, len(paths))
	for i, path := range paths {
		keys[i] = ledger.Key("assigned path " + path)
	}
	return keys
}

// Closed finds the end of an assignment.
func Closed(assignment string) ledger.Key { return ledger.Key("closed " + assignment) }

// ImportedCandidate finds an imported candidate by the id that it had.
func ImportedCandidate(id string) ledger.Key { return ledger.Key("imported candidate " + id) }

// ImportedThread finds an imported thread's events.
func ImportedThread(thread string) ledger.Key { return ledger.Key("imported thread " + thread) }

// Trees finds the candidates that turn one tree into another.
func Trees(from, to string) ledger.Key { return ledger.Key("trees " + from + " " + to) }

// Span finds the candidates that have a span's two trees, or touch one of its paths.
func Span(s record.Span) []ledger.Key {
	keys := []ledger.Key{Trees(s.BaseTree, s.Tree)}
	for _, path := range s.Touched() {
		keys = append(keys, ledger.Key("path "+path))
	}
	return keys
}

// A record is filed under its lowest few line hashes. It is looked for under many, since the change
// that holds it may be much larger.
const (
	filedLines  = 16
	soughtLines = 4096
)

// CandidateLines finds the candidates that share a line with a change. The hashes are in order.
func CandidateLines(hashes []uint32) []ledger.Key { return lines("candidate", hashes, soughtLines) }

// CommitLines finds the notes of the commits that share a line with a change. The hashes are in order.
func CommitLines(hashes []uint32) []ledger.Key { return lines("commit", hashes, soughtLines) }

func lines(kind string, hashes []uint32, count int) []ledger.Key {
	keys := make([]ledger.Key, min(count, len(hashes)))
	for i := range keys {
		keys[i] = ledger.Key(fmt.Sprintf("%s line %08x", kind, hashes[i]))
	}
	return keys
}

// OfCandidate returns what a candidate is filed under.
func OfCandidate(c *record.Candidate) []ledger.Key {
	keys := slices.Concat(Span(c.Span), lines("candidate", c.Sketch, filedLines), []ledger.Key{Thread(c.Thread)})
	if c.FullSpan != nil {
		keys = append(keys, Span(*c.FullSpan)...)
	}
	for _, id := range c.Inherits {
		keys = append(keys, Objections(id))
	}
	return keys
}

// OfCommit returns what the note of a commit is filed under.
func OfCommit(c *record.Commit) []ledger.Key {
	return append(lines("commit", c.Sketch, filedLines/4), Commit(c.Commit))
}

// OfAssignment returns what a candidate's assignment is filed under, so that other changes to its files can wait for it.
func OfAssignment(c *record.Candidate) []ledger.Key {
	return append(AssignedPaths(c.Touched()), Assigned(c.ID))
}

// Kinds finds all records of some kinds.
func Kinds(kinds ...record.Record) []ledger.Key {
	keys := make([]ledger.Key, len(kinds))
	for i, kind := range kinds {
		keys[i] = ledger.KindKey(kind)
	}
	return keys
}
