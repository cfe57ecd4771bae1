// Package objection tells whether something that stands against one change bears on another.
//
// An objection is a blocking finding, a risk or doubt that calls a person, a person's hold, or a review
// that is still running. It is raised on a candidate, but it is about code, and code travels: it is
// pushed in part, cherry-picked, split, stashed, renamed and typed again. Commit ids, branch names
// and threads survive none of that. So an objection is tied to the candidate's edits, and a finding
// to its quote as well.
//
// # The rule
//
// An objection bears on a change that
//
//   - contains one of its telling edits, whoever made the change and on whatever branch; or
//   - reworks it: changes the same place in the same file and shares its branch or an author, or names
//     the same issue and shares a file.
//
// It bears on nothing else. [Objection.On] is that rule. It is pure, and of the objection it needs only a
// fingerprint: paths, and hashes of lines without their white space and trailing comments ([Fingerprint]).
//
// # What makes an edit telling
//
// An edit is one unbroken stretch of removed and added lines. Most lines could be in anyone's change, so
// each has a weight:
//
//	Trivial   }                              a blank line, or brackets
//	Routine   if err != nil {                an import, an added error check, a licence notice
//	Plain     return true                    only common words, or a line that the target has already
//	Telling   return total / n               a word of its own
//	Distinct  DROP TABLE customers;          two such words, and no comment
//
// A change contains an edit in three ways, and a lighter line needs more around it to match:
//
//   - It adds most of the edit's telling lines to any file, a distinct one among them. By the same author or
//     on the same branch, the one distinct line is enough.
//   - It adds or removes a telling line in the same file. A removed line tells only if nothing like it
//     takes its place: two people who give one setting different values have not made the same edit.
//   - At the same place, all of its plain or heavier lines are in the edit, or it has all such lines of the edit.
//
// Trivial and routine lines count only when the objection has nothing else, when its own author brings nothing
// else, or when a finding quotes them. What the target already has is no edit, so a line that has landed
// anywhere near is plain from then on.
//
// An edit's place is found by the three lines on either side of it, and not by line numbers. A rework
// overlaps the place or is next to it, blank lines and closing brackets aside.
// The same file may have another name: either change may rename it, and so may the target, which shows
// in the edit's surroundings turning up in another file once the old one is gone.
//
// The history adds three things, where the facts are gathered. A change that publishes a candidate's commits
// is tied to it, although later commits take out its every line. Work that is stacked on a change holds that
// change only by a finding that quotes it. And a candidate that has landed can no longer be reworked.
//
// # How it ends
//
// This package never ends an objection. It returns a [Tie]: each bond between the two changes, with the
// acts whose change had that same edit in it. Package gate knows which acts lift which objections, and
// an objection stands while one bond has no such act. That is why clearing a harmless first commit does
// not clear the rest, and why clearing other work clears nothing.
package objection
