package coverage

import "seconder/internal/ledger"

// Imported history has keys of its own, which only reports ask for. They are a stored format too.

// ImportedEventKey finds the history that the log lists.
const ImportedEventKey ledger.Key = "imported event"

// ImportedCandidateKey finds an imported candidate by the id that it had.
func ImportedCandidateKey(id string) ledger.Key { return ledger.Key("imported candidate " + id) }

// ImportedThreadKey finds an imported thread's events.
func ImportedThreadKey(thread string) ledger.Key { return ledger.Key("imported thread " + thread) }
