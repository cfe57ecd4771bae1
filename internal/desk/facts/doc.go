// Package facts gathers what a decision rests on. Package gate decides without git, a ledger or a
// clock, so every question that needs one of them is answered here first.
//
// # What is gathered
//
// A caller names a change by a [record.Proposal]: a head, the target branch, and where the target
// stands. [Gather] turns that into a [Case], whose Decide method calls the gate. It reads the ledger
// as it stood at one sequence number, and takes these steps in order:
//
//  1. It reads the policy from the target, never from the change (rules.go).
//  2. It works out the [Change]: its base, its commits and its files (change.go).
//  3. It reads what earlier scans for secrets found. Where the policy has each commit judged by
//     itself, it gathers a case for each commit (secrets_recorded.go, steps.go).
//  4. It finds the pool: the stored candidates that share a path or a telling line with the change.
//     A candidate is a change that was once submitted. Reviews and people's acts name candidates.
//  5. It works out which candidates are this change, or a part of it (links.go, cover.go).
//  6. It ties to the change each objection that bears on it (objections.go, ties.go).
//  7. It loads the threads that the change continues (threads.go). A thread groups the versions of
//     one piece of work.
//  8. It checks which findings' quotes are gone from the change (quotes.go).
//
// # Covers and replays
//
// A candidate covers a change when the two are the same change for the same target. Then what was
// said of the candidate counts for the change. Commit ids and patch ids never settle this. Either
// both turn the same tree into the same tree, or the candidate replays: git merges the candidate's
// edits onto the change's base, and the result is exactly the change's tree, with no new path and
// every hunk under a heading that the reviewer saw. So a clean rebase keeps an approval, and any
// edit ends it.
//
// A push publishes every commit, and not only the last tree. A version of a file that the net change
// leaves alone is transient, and a line that one commit adds to a changed file and a later one
// removes is fleeting (fleeting.go). A candidate covers a change only if it showed all of those too.
//
// # Links
//
// An author often adds a commit to approved work. The commits at which a part of the change can
// begin or end are its stops, and a link is the stretch between two stops with the candidates that
// cover it:
//
//	base --- a --- b --- head
//	  \___________/ \____/
//	   covered by    covered by nothing,
//	   candidate 1   so a review is owed
//
// The gate looks for a chain of admitted links from the base to the head. A candidate for a later
// link is a follow-up. It also stores the whole change as its FullSpan, so its links are still found
// after the commits are squashed. A [Sum] says cheaply which candidate to try on which stretch. It
// never shows that a candidate covers one.
//
// # Spent approvals
//
// An approval admits one landing. Once the target's history has taken a candidate in, its cover is
// marked as spent, so a change that was landed and reverted needs a new review to come back.
// Whether a candidate has landed is answered in landed.go, for decisions and reports alike.
//
// # Objections and their ties
//
// An approval is bound narrowly, and an objection widely. A rejection or a hold is stored with a
// fingerprint of the candidate's edits ([Object]). It is tied to any later change that contains those
// edits, reworks them, or has the lines that a finding quotes, whatever the branch, author or target.
// Package objection has the rule. This package finds the suspects in the ledger and adds what only
// the history shows. A thread is a guess, so no objection depends on one.
//
// # The guard
//
// Other processes write to the ledger while a case is gathered. Case.Guard lists the keys under which
// a record that bears on the change would be filed, and the sequence number that was read up to. A
// write that passes the guard to the ledger fails if such a record has arrived since, and the writer
// gathers again. So nothing is stored on the strength of facts that were already stale.
//
// # Gathering many times
//
// A [Snapshot] keeps a case's facts, so that a server or a queue can decide again without git until
// something is filed under its keys. [Past] gathers for each landing of an audit, and [Landings] tells
// of many candidates at once whether they have landed.
package facts
