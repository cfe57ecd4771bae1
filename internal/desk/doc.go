// Package desk is the trust boundary: it gathers facts, has the gate decide, and records. It calls nothing
// above it. Its operations take a caller and object ids, never a path, and their values survive JSON.
//
// A review takes three steps. [Desk.Submit] stores a change as a candidate, and adds an assignment if a review is
// owed. [Desk.Claim] leases the assignment's next round to a runner, with one task for each part of the change.
// [Desk.Complete] stores what the reviewer made of a task. The runner claims again until it gets no round.
// A standing reviewer needs no runner, and answers with [Desk.Verdict].
//
// A person overrules through [Desk.Act] and [Desk.Pause], and a finding is set aside through [Desk.Dispose].
//
// No decision is stored: [Desk.Decide] works it out anew from the records. Many desks can share a ledger and take
// no lock. A write that depends on a read carries a guard, which fails if another writer came between the two.
// The operation then starts again from the read, so an attempt must do nothing that cannot be repeated.
package desk
