package workspace

import (
	"context"
	"fmt"

	"seconder/internal/git"
	"seconder/internal/record"
)

// FetchTip asks the remote anew where the target stands, and fetches that. Later proposals are made
// against it. It is empty for a target that was never pushed.
func (w *Workspace) FetchTip(ctx context.Context) (string, error) {
	t, err := w.Target(ctx)
	if err != nil {
		return "", err
	}
	branch, tracking := record.ShortRef(t.Branch), t.Tracking(t.Branch)
	w.listing, w.refs = git.Listing{}, nil
	if t.Receives() {
		return w.ref(ctx, tracking)
	}
	listing, err := w.listTarget(ctx)
	if err != nil {
		return "", fmt.Errorf("cannot ask %s where %s stands: %w\ntry again when git fetch %s works", t.Remote, branch, err, t.Remote)
	}
	tip := listing.Tips[t.Branch]
	if tip == "" && t.Published {
		return "", fmt.Errorf("%s no longer has %s, which is the target; push that again, or have a person name another with seconder init --target BRANCH", t.Remote, branch)
	}
	believed, err := w.ref(ctx, tracking)
	if err != nil {
		return "", err
	}
	if w.refs[tracking] = tip; tip == "" || tip == believed {
		return tip, nil
	}
	err = w.Repo.Fetch(ctx, t.Remote, t.Branch)
	// Of two fetches at once, one can fail to move the tracking ref although it got the commits.
	if present, _ := w.Store.Has(ctx, tip); err != nil && !present {
		return "", fmt.Errorf("cannot fetch %s: %w\ntry again when git fetch %s works", branch, err, t.Remote)
	}
	return tip, nil
}
