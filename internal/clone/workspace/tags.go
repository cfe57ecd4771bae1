package workspace

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"seconder/internal/core/policy"
	"seconder/internal/core/record"
)

const tagPrefix = "refs/tags/"

// mostTagReviews bounds the reviews that one push of tags starts. A clone can hold hundreds of old
// tags that its remote lacks, and git push --tags offers them all.
const mostTagReviews = 5

// tag is a tag that a push creates or moves, with the object that it leads to. Deleting a tag publishes nothing.
type tag struct{ ref, object, kind string }

func (t tag) name() string { return strings.TrimPrefix(t.ref, tagPrefix) }

// ground is what a tag may point into with no review.
type ground struct {
	// trunk is the target's tip, and tips has the tip of each gated branch.
	trunk string
	tips  map[string]string
	// brought are the heads that the same push must get admitted for branches.
	brought []string
}

func (g ground) heads() []string {
	return slices.Concat([]string{g.trunk}, slices.Collect(maps.Values(g.tips)), g.brought)
}

// broughtBy returns the heads that updates would publish.
func broughtBy(landings []*GatedUpdate) (heads []string) {
	for _, l := range landings {
		if p := l.Proposal; p.Rewrite == nil || !p.Rewrite.Deletes {
			heads = append(heads, p.Head)
		}
	}
	return heads
}

func (w *Workspace) tagsAmong(ctx context.Context, updates []Update) ([]tag, error) {
	var tags []tag
	for _, u := range updates {
		if !strings.HasPrefix(u.Ref, tagPrefix) || u.New == "" {
			continue
		}
		object, kind, err := w.Store.Peel(ctx, u.New)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", u.Ref, err)
		}
		tags = append(tags, tag{ref: u.Ref, object: object, kind: kind})
	}
	return tags, nil
}

// ProposeTags returns the tags of a push that must be judged, given the gated updates of its branches.
// The policy that it returns says how to treat an error.
//
// A tag is free if it points into what the push brings, into the target, or into another gated branch.
// These are tried in that order, since each costs more to find out than the one before.
func (w *Workspace) ProposeTags(
	ctx context.Context, updates []Update, branches []*GatedUpdate,
) ([]*GatedUpdate, policy.Policy, error) {
	tags, err := w.tagsAmong(ctx, updates)
	if err != nil {
		return nil, policy.Default(), err
	}
	brought := broughtBy(branches)
	tags, err = w.outside(ctx, tags, brought, false)
	if err != nil {
		return nil, policy.Default(), err
	}
	if len(tags) == 0 {
		return nil, policy.Default(), nil
	}
	trunk, err := w.sightTrunk(ctx, Update{})
	if err != nil {
		return nil, policy.Default(), err
	}
	rules, err := w.RulesAt(ctx, trunk.tip)
	if err != nil {
		return nil, policy.Default(), err
	}
	switch {
	case rules.Mode == policy.Off:
		return nil, rules.Policy, nil
	case trunk.gone:
		return nil, rules.Policy, errLost(w.target)
	case trunk.doubt != nil:
		return nil, rules.Policy, errUnheard(w.target, trunk.doubt)
	}
	g := ground{trunk: trunk.tip, brought: brought}
	tags, err = w.outside(ctx, tags, g.heads(), false)
	if err != nil {
		return nil, rules.Policy, err
	}
	if len(tags) == 0 {
		return nil, rules.Policy, nil
	}
	if g.tips, err = w.fetchGated(ctx, w.guardedOnRemote(ctx, rules)); err != nil {
		return nil, rules.Policy, err
	}
	landings, err := w.tagLandings(ctx, tags, g, rules.Policy)
	return landings, rules.Policy, err
}

// fetchGated returns the tips that the remote gave for its gated branches, and fetches those that the clone lacks.
func (w *Workspace) fetchGated(ctx context.Context, g guarded) (map[string]string, error) {
	listing, _ := w.listRemote(ctx, g.target.Remote)
	tips := g.tips(listing)
	for ref, tip := range tips {
		present, err := w.Store.Has(ctx, tip)
		if err != nil {
			return nil, err
		}
		if present {
			continue
		}
		if err := w.Repo.FetchObjects(ctx, g.target.Remote, ref); err != nil {
			return nil, fmt.Errorf("fetch %s, which may have a tag's commit: %w; run git fetch %s",
				record.ShortRef(ref), err, g.target.Remote)
		}
	}
	return tips, nil
}

// outside returns the tags that lead to something which the history of heads lacks. Files and
// folders take long to look for, so a tag on one counts as outside unless the search is thorough.
func (w *Workspace) outside(ctx context.Context, tags []tag, heads []string, thorough bool) ([]tag, error) {
	if len(tags) == 0 || len(heads) == 0 {
		return tags, nil
	}
	var commits []string
	for _, t := range tags {
		if t.kind == "commit" {
			commits = append(commits, t.object)
		}
	}
	beyond, err := w.Store.Beyond(ctx, commits, heads)
	if err != nil {
		return nil, err
	}
	var contents map[string]bool
	if thorough && len(commits) < len(tags) {
		if contents, err = w.Store.Contents(ctx, heads); err != nil {
			return nil, err
		}
	}
	inside := func(t tag) bool { return contents[t.object] || (t.kind == "commit" && !beyond[t.object]) }
	return slices.DeleteFunc(tags, inside), nil
}

// tagLandings returns one gated update for each tagged commit that the ground lacks.
func (w *Workspace) tagLandings(ctx context.Context, tags []tag, g ground, rules policy.Policy) ([]*GatedUpdate, error) {
	tags, err := w.outside(ctx, tags, g.heads(), true)
	if err != nil {
		return nil, err
	}
	var landings []*GatedUpdate
	judged := map[string]bool{}
	for _, t := range tags {
		if t.kind != "commit" && rules.Mode == policy.Enforce {
			return nil, fmt.Errorf("the tag %s leads to a %s that no gated branch has, and only commits can be reviewed; "+
				"land that content in a commit first, or push without the tag", t.name(), t.kind)
		}
		if t.kind != "commit" || judged[t.object] {
			continue
		}
		judged[t.object] = true
		p, err := w.nearest(ctx, t.object, g)
		if err != nil {
			return nil, err
		}
		note := fmt.Sprintf("the tag %s is on no gated branch, so its commit is judged as a change to %s",
			t.name(), record.ShortRef(p.Target))
		landings = append(landings, &GatedUpdate{Ref: t.ref, Proposal: p, Policy: rules, Notes: []string{note}})
	}
	if len(landings) > mostTagReviews {
		crowd := fmt.Sprintf("%d tags of this push are on no gated branch, so it starts no review; "+
			"push the ones that you mean by name, up to %d at a time", len(tags), mostTagReviews)
		for _, l := range landings {
			l.Crowded = true
			l.Notes = append(l.Notes, crowd)
		}
	}
	return landings, nil
}

// nearest proposes a commit to the gated branch that lacks least of it, and to the target if none is nearer.
func (w *Workspace) nearest(ctx context.Context, commit string, g ground) (record.Proposal, error) {
	p := record.Proposal{Target: w.target.Branch, Tip: g.trunk, PolicyCommit: g.trunk, Head: commit}
	if commit == w.Repo.Head && !w.target.Receives() {
		p.Branch = w.Repo.Branch
	}
	lacking, err := w.Store.Beyond(ctx, []string{commit}, []string{g.trunk})
	if err != nil {
		return p, err
	}
	for _, ref := range slices.Sorted(maps.Keys(g.tips)) {
		if g.tips[ref] == g.trunk {
			continue
		}
		left, err := w.Store.Beyond(ctx, []string{commit}, []string{g.trunk, g.tips[ref]})
		if err != nil {
			return p, err
		}
		if len(left) < len(lacking) {
			p.Target, p.Tip = ref, g.tips[ref]
			lacking = left
		}
	}
	return p, nil
}
