// Package ledger stores a project's records in order. Whatever it cannot read whole is an error,
// since a record that went missing could be a rejection.
//
// # Records are only appended
//
// A record says that something happened: a change was submitted, a reviewer answered, a person waived a rule.
// Each gets the project's next sequence number, and is stored as JSON with a checksum. Triggers in the
// database refuse to change or delete one. So a caller that reads [Ledger.Head] once, and passes it to each
// [Ledger.Find], sees one state whatever others write meanwhile. The one exception is [Ledger.Erase], which
// takes words out of records and leaves each in its place.
//
// Long texts, such as patches and replies, are stored apart and compressed. A record names a text by its digest.
//
// # Keys
//
// The ledger does not search inside records. A writer files each record under some keys, and a reader asks
// for all that is filed under any of the keys that it names. Every record is also filed under its [IDKey]
// and its [KindKey]. Only a key's hash is stored, so a reader must check that a record is one that it wanted.
// The hashes are stored twice, in the tables lookups and lookup_copies, and Find compares the two: damage
// to a single index would otherwise look like a record that was never written.
//
// # Guarded writes
//
// No lock is held while a caller reads and decides. Instead the write carries a [Guard], which names the
// keys that the decision rested on and the head at which they were read:
//
//	head, err := l.Head(ctx)
//	records, err := l.Find(ctx, head, keys...)
//	entry := decide(records)
//	err = l.Append(ctx, ledger.Guard{Keys: keys, After: head}, entry)
//
// If anything has been filed under those keys since, Append stores nothing and returns [ErrStale], and the
// caller starts again. Writes under other keys do not disturb it.
//
// # Formats and migrations
//
// [Format] is the number of the newest migration. A migration is a SQL file under migrations/, one for each
// database, or a Go function where it has to read records. Opening an older ledger migrates it. A newer
// format, or a record of an unknown kind, is refused with the advice to upgrade, and is never skipped.
//
// # The two databases
//
// A clone keeps one project in a SQLite file, which [Open] opens. A server keeps many projects in one
// [Database], which is SQLite or PostgreSQL: it calls [Connect], [Database.Migrate] and then [Database.Project].
// Both give a [Ledger] with the same promises. A project's writes are made one at a time, under SQLite's
// lock on the file or under an advisory lock in PostgreSQL, so they commit in the order of their numbers.
//
// An error of the database itself is a [Fault], whose message names the ledger and the cure.
package ledger
