// Package git is the only place that runs git. It offers typed operations on two repositories.
//
// # Repo and Store
//
// A [Repo] is the user's repository, read with the user's configuration. It answers questions about the
// user's world: which branch is checked out, what is staged, where the hooks are, and what a remote has.
//
// A [Store] is the gate's own bare repository. It answers the questions that a decision rests on: what a
// commit holds, how two trees differ, and what a merge gives. It has no refs, so callers name everything by
// object id. A caller resolves names in the Repo, and then takes the ids to the Store.
//
// A Store sees three sets of objects:
//
//   - Borrowed objects are in the user's repository, and are lost when git collects its garbage there.
//   - Kept objects are the store's own copies. [Store.Keep] makes them, so that a change can still be read
//     after its author has amended or deleted it. [Store.Prune] and [Store.Erase] take them out again.
//   - Scratch objects, such as the tree of a trial merge, are in a temporary folder that [Store.Close] removes.
//
// A Store caches what it reads and keeps git processes open, so it is for one goroutine and must be closed.
//
// # The pinned environment
//
// Settings and attributes can change what git prints: a diff driver can hide a file, a merge driver can
// settle a conflict, and a replace ref can swap one commit for another. The author of a change controls all
// of those. So a Store runs git in an environment that it builds from nothing but PATH, with the system's
// and the user's configuration and attributes turned off. A reviewer then reads what will really land.
//
// # Replays
//
// An approval is given for the change between two trees, and a rebase gives that change new trees. Patch ids
// cannot say whether it is still the same change, since deleting a line from either of two look-alike
// functions gives one id. [Store.Replay] says so exactly. It makes three commits in scratch space and has
// git merge the last two:
//
//	base (from) ---- change (to)
//	    \
//	     upstream (onto)
//
// If the merge is clean and gives the rebased tree, the rebase added nothing that the reviewer did not see.
//
// # Conventions
//
// The empty commit id stands for the start of history, whose tree is empty. A git command that fails gives an
// [*Error], an object that is nowhere gives [ErrMissing], and a change that is too large gives a [*LimitError].
// In a partial clone, a read of files that fails asks the user's repository to fetch them, and tries once more.
package git
