package workspace

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"seconder/internal/core/record"
	"seconder/internal/core/shell"
	"seconder/internal/desk/facts"
	"seconder/internal/sys/git"
)

// guarded says which branches are gated by name: the target, those of the policy, and the default branch
// of the target's repository, which can move to another while the target stays.
type guarded struct {
	target *record.Target
	rules  facts.Rules
	// usual is the default branch, where that is known.
	usual string
}

// gates reports whether an update of a branch must be admitted. While the policy cannot be read, every update must.
func (g guarded) gates(ref string) bool {
	return ref == g.usual || g.rules.Gates(ref, g.target.Branch, g.target.Remote)
}

// has reports whether a branch is gated for its own sake, and not only because the policy cannot be read.
func (g guarded) has(ref string) bool {
	return ref == g.usual || g.names(ref)
}

// names reports whether init or the policy named a branch.
func (g guarded) names(ref string) bool {
	return ref == g.target.Branch || g.rules.GatesBranch(ref, g.target.Remote)
}

// notes explains a branch that is gated although neither init nor the policy named it.
func (g guarded) notes(ref string) []string {
	if ref != g.usual || g.names(ref) {
		return nil
	}
	branch := record.ShortRef(ref)
	return []string{fmt.Sprintf("%s is gated as the default branch, by the policy on %s; "+
		"to make it the target, a person runs: seconder init --target %s", branch, record.ShortRef(g.target.Branch), shell.Quote(branch))}
}

// nameFor returns the name by which an update of a ref is judged. A symbolic ref and its referent
// move together, so a gated name among them counts for all.
func (g guarded) nameFor(ref string, referents map[string]string) string {
	if referent := referents[ref]; referent != "" {
		ref = referent
	}
	names := []string{ref}
	for _, alias := range slices.Sorted(maps.Keys(referents)) {
		if referents[alias] == ref {
			names = append(names, alias)
		}
	}
	if slices.Contains(names, g.target.Branch) {
		return g.target.Branch
	}
	if i := slices.IndexFunc(names, g.has); i >= 0 {
		return names[i]
	}
	return ref
}

// tips returns the gated branches of a listing.
func (g guarded) tips(list git.Listing) map[string]string {
	tips := maps.Clone(list.Tips)
	maps.DeleteFunc(tips, func(ref, _ string) bool { return !g.has(ref) })
	return tips
}

// guardedOnRemote asks the target's remote for its default branch. If that is not heard, the clone's note of it counts.
func (w *Workspace) guardedOnRemote(ctx context.Context, rules facts.Rules) guarded {
	listing, err := w.listRemote(ctx, w.target.Remote)
	if err != nil {
		listing.Default = w.Repo.RemoteHead(ctx, w.target.Remote)
	}
	return guarded{target: w.target, rules: rules, usual: listing.Default}
}

// GatesOnRemote reports whether a change to a branch of the target's remote must be admitted.
func (w *Workspace) GatesOnRemote(ctx context.Context, ref string) (bool, error) {
	rules, err := w.Rules(ctx)
	if err != nil {
		return false, err
	}
	if rules.Gates(ref, w.target.Branch, w.target.Remote) {
		return true, nil
	}
	// Only the remote can tell which branch is its default.
	return w.guardedOnRemote(ctx, rules).gates(ref), nil
}

// nameOnRemote is nameFor at the remote that is pushed to. A remote that does not tell its symbolic refs may still
// keep main or master as another name for the target. So either counts as the target if it stands where the target does.
func (w *Workspace) nameOnRemote(ctx context.Context, remote string, u Update, g guarded) string {
	if u.Old == "" {
		return u.Ref
	}
	listing, _ := w.listRemote(ctx, remote)
	name := g.nameFor(u.Ref, listing.Referents)
	isUsual := name == "refs/heads/main" || name == "refs/heads/master"
	if g.has(name) || !isUsual || u.Old != listing.Tips[g.target.Branch] {
		return name
	}
	asking, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()
	if w.Repo.TellsReferents(asking, remote) {
		return name
	}
	return g.target.Branch
}
