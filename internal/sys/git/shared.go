package git

import (
	"context"
	"strconv"
	"strings"
)

// IsShared reports whether core.sharedRepository opens the repository to other users.
func (r *Repo) IsShared(ctx context.Context) (bool, error) {
	value, err := r.run(ctx, "config", "--type=bool-or-str", "--default=false", "core.sharedRepository")
	if err != nil {
		return false, err
	}
	if value == "false" || value == "umask" {
		return false, nil
	}
	if value != "true" {
		return true, nil
	}
	// Git calls any number but 0 true, although a mode such as 0600 shares nothing.
	value, err = r.run(ctx, "config", "core.sharedRepository")
	mode, notMode := strconv.ParseUint(strings.TrimSpace(value), 8, 32)
	return notMode != nil || mode&0o077 != 0, err
}
