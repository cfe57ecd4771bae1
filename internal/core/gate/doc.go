// Package gate decides whether a change is admitted. [Decide] is a pure function of the policy and the
// [Facts]: it reads no clock, no git and no ledger. Every door to seconder calls it, and no decision is stored.
//
// # Candidates, links and covers
//
// A change is the difference between a base on the target and a head. A candidate is a change as it was once
// submitted, and reviews are about candidates. So the first question is which candidates are the change at hand.
// Package facts answers it by comparing trees, and gives the answer as links.
//
// A [Link] is a stretch of the change, from one point to another. One link always goes from the base to the head.
// There are more when the change's first commits were reviewed by themselves:
//
//	base ──────────────────────────── head    the whole change
//	base ───── commit 2 ───────────── head    a reviewed first part, and the rest
//
// A [Cover] is a candidate that makes the same change as a link. Its rejections always apply to the link.
// Its approvals apply only while it is live: an approval is spent once the target has held the candidate,
// so that work which was reverted needs a new review.
//
// # The chain
//
// The chain is the links by which the change is judged. It leads from the base to the head, and each link but the
// last is approved or waived already. The last is what a review would be asked about. Where several links could be
// the last, the one that people and reviewers have already acted on is taken (see merit).
//
// # Answers and objections
//
// An answer is one review of one part of a candidate. An approval counts only if its reviewer is no author, and
// has the vendor that the policy asks for. A link is approved when each of its parts has enough of them.
//
// What was said against any candidate, whether or not it covers a link, bears on the change through a tie:
// the edits that the two have in common, as package objection finds them. A person's act answers only the edits
// of the change on which it was given.
//
// # Rules and reasons
//
// Each check that fails adds a [Reason], which names a [Rule] and the [Step] to take next. A change with no reason
// is admitted. The table in rules.go says who must act on each rule, and which acts lift it. To add a rule, give it
// a name and a row there, and call hold from a check in [judge.check]. A rule that an act should lift must also
// look for that act in its check, as checkSize looks for a waiver, and checkPaths for a clearance or a waiver.
// Only a pause goes by the table alone. A check that clear lifts goes beside checkPaths, before redirect.
//
// # Decisions that build on this one
//
// [DecidePull] and [DecideMerge] add what only a forge knows, [DecideLanding] adds the checks of a landing,
// and [DecideSecrets] decides by a scan alone. With gate.commit, each commit is decided by itself, and those
// decisions are among the facts of the whole.
package gate
