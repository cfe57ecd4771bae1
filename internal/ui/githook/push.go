// Package githook answers git's hooks: pre-push, commit-msg, post-commit and post-checkout in a clone,
// and pre-receive on a git server.
package githook

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"seconder/internal/clone/setup"
	"seconder/internal/clone/workspace"
	"seconder/internal/desk"
	"seconder/internal/sys/git"
	"seconder/internal/ui/view"
)

// PrePush reports whether every gated ref of a push is admitted.
// The remote, its URL and the input are what git gives the hook.
func PrePush(ctx context.Context, dir, remote, url string, input io.Reader, page *view.Printer) (bool, error) {
	var given strings.Builder
	updates, err := parsePush(io.TeeReader(input, &given))
	if err != nil {
		return false, err
	}
	if len(updates) == 0 {
		return true, nil
	}
	w, err := workspace.Open(ctx, dir, desk.Write)
	if err != nil {
		return false, fmt.Errorf("push refused: %w", err)
	}
	defer w.Close()
	j := judge{w: w, page: page, patient: true}
	admitted, err := j.push(ctx, remote, updates)
	if err != nil {
		return false, err
	}
	if !admitted {
		return false, nil
	}
	if err := uploadLargeFiles(ctx, w.Repo, remote, url, given.String(), page); err != nil {
		return false, fmt.Errorf("push refused, since the remote would get pointers without their files: %w", err)
	}
	return true, nil
}

// JudgeRehearsedPush decides as PrePush does, on the input that a dry run gave the hook. It starts the
// reviews that are missing, and does not wait for them.
func JudgeRehearsedPush(ctx context.Context, w *workspace.Workspace, remote, input string, page *view.Printer) (bool, error) {
	updates, err := parsePush(strings.NewReader(input))
	if err != nil {
		return false, err
	}
	j := judge{w: w, page: page}
	return j.push(ctx, remote, updates)
}

// uploadLargeFiles does the work of Git LFS's own hook, which LFS does not install where it finds seconder's hook.
func uploadLargeFiles(ctx context.Context, repo *git.Repo, remote, url, input string, page *view.Printer) error {
	used, err := repo.UsesLFS(ctx)
	if err != nil {
		return err
	}
	if !used || remote == "" || setup.RunsLFS(ctx, repo) {
		return nil
	}
	said, err := repo.UploadLFS(ctx, remote, cmp.Or(url, remote), input)
	if said != "" {
		page.Block("", said)
	}
	return err
}
