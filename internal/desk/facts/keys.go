package facts

import (
	"fmt"
	"slices"

	"seconder/internal/core/objection"
	"seconder/internal/core/record"
	"seconder/internal/sys/ledger"
)

// The names in this file are a stored format: records are found by them.

// PauseKey finds pauses and their ends.
const PauseKey ledger.Key = "pause"

// StandingKey finds the assignments that name a role or a seat, and their ends.
const StandingKey ledger.Key = "standing"

// AnnouncedKey finds leads' waivers.
const AnnouncedKey ledger.Key = "announced"

// PresenceKey finds a seat's leases.
func PresenceKey(member string) ledger.Key { return ledger.Key("presence " + member) }

// ThreadKey finds all of a thread's records.
func ThreadKey(thread string) ledger.Key { return ledger.Key("thread " + thread) }

// PagesKey finds a thread's pages and their deliveries, which no decision reads.
func PagesKey(thread string) ledger.Key { return ledger.Key("pages " + thread) }

func treesKey(s record.Span) ledger.Key { return ledger.Key("trees " + s.BaseTree + " " + s.Tree) }

// A record is filed under its lowest few lines, and looked for under many, since the change that
// holds it may be much larger.
const filedLines, soughtLines = 16, 4096

func lineKeys(kind string, hashes []uint32, count int) []ledger.Key {
	keys := make([]ledger.Key, min(count, len(hashes)))
	for i := range keys {
		keys[i] = ledger.Key(fmt.Sprintf("%s line %08x", kind, hashes[i]))
	}
	return keys
}

func spanKeys(s record.Span) []ledger.Key {
	keys := []ledger.Key{treesKey(s)}
	for _, path := range s.Touched() {
		keys = append(keys, ledger.Key("path "+path))
	}
	return keys
}

// CandidateKeys returns what a candidate is filed under.
func CandidateKeys(c *record.Candidate) []ledger.Key {
	keys := slices.Concat(spanKeys(c.Span), lineKeys("candidate", c.Sketch, filedLines), []ledger.Key{ThreadKey(c.Thread)})
	if c.FullSpan != nil {
		keys = append(keys, spanKeys(*c.FullSpan)...)
	}
	for _, id := range c.Inherits {
		keys = append(keys, ObjectionsKey(id))
	}
	return keys
}

func commitKey(id string) ledger.Key { return ledger.Key("commit " + id) }

// CommitKeys returns what the note of a commit is filed under.
func CommitKeys(c *record.Commit) []ledger.Key {
	return append(lineKeys("commit", c.Sketch, filedLines/4), commitKey(c.Commit))
}

// PullKey finds the drive's records of a pull request.
func PullKey(number int) ledger.Key { return ledger.Key(fmt.Sprint("pull ", number)) }

// ImportedEventKey finds the imported history that the log lists. Only reports ask for these three.
const ImportedEventKey ledger.Key = "imported event"

// ImportedCandidateKey finds an imported candidate by the id that it had.
func ImportedCandidateKey(id string) ledger.Key { return ledger.Key("imported candidate " + id) }

// ImportedThreadKey finds an imported thread's events.
func ImportedThreadKey(thread string) ledger.Key { return ledger.Key("imported thread " + thread) }

// ObjectionsKey finds a candidate's objection records, the acts that were shown them, and the candidates that inherit them.
func ObjectionsKey(candidate string) ledger.Key { return ledger.Key(objection.CandidateKey(candidate)) }

// SettlesKey finds the reviews that settle a finding, in whatever thread.
func SettlesKey(finding string) ledger.Key { return ledger.Key("settles " + finding) }

// ClosedKey finds the end of an assignment.
func ClosedKey(assignment string) ledger.Key { return ledger.Key("closed " + assignment) }

// AssignmentKeys returns what the assignment of a candidate is filed under, so that other changes to its files can wait for it.
func AssignmentKeys(c *record.Candidate) []ledger.Key {
	return append(assignedKeys(c.Touched()), assignedKey(c.ID))
}

func assignedKey(candidate string) ledger.Key { return ledger.Key("assigned " + candidate) }

func assignedKeys(paths []string) []ledger.Key {
	keys := make([]ledger.Key, len(paths))
	for i, path := range paths {
		keys[i] = ledger.Key("assigned path " + path)
	}
	return keys
}
