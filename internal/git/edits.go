package git

import "context"

// HasEdits reports whether a tracked file differs from HEAD. Unlike HasUncommitted it overlooks stray files.
func (r *Repo) HasEdits(ctx context.Context) (bool, error) {
	out, err := r.with("GIT_OPTIONAL_LOCKS=0").run(ctx, "status", "--porcelain", "--untracked-files=no")
	return out != "", err
}
