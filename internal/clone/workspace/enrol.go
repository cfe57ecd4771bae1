package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"seconder/internal/core/record"
	"seconder/internal/desk"
	"seconder/internal/desk/pager"
	"seconder/internal/sys/config"
)

// AnswersDir returns the folder that has a lock for each Telegram bot, and a link to each clone that has paged
// through one. So whichever process reads a bot can carry out the answers for all of this user's clones.
func AnswersDir() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "seconder", "telegram")
	return dir, os.MkdirAll(dir, 0o700)
}

// Enrol links this clone into AnswersDir, if one of the people can answer on Telegram.
// It reports no failure, since an answer that finds no clone gets a reply that says so.
func (w *Workspace) Enrol(people []config.Person) {
	if !slices.ContainsFunc(people, func(p config.Person) bool { return p.Telegram != nil }) {
		return
	}
	dir, err := AnswersDir()
	if err != nil {
		return
	}
	name := string(record.DigestOf([]byte(w.Repo.CommonDir))[:16]) + ".clone"
	_ = os.Symlink(w.Repo.CommonDir, filepath.Join(dir, name))
}

// Enrolled returns each clone that is linked into dir and still has a ledger.
func Enrolled(dir string, people []config.Person) ([]pager.Project, error) {
	entries, unlisted := os.ReadDir(dir)
	var projects []pager.Project
	var seen []string
	for _, entry := range entries {
		clone, err := filepath.EvalSymlinks(filepath.Join(dir, entry.Name()))
		if err != nil {
			continue
		}
		if _, err := os.Stat(ledgerFile(clone)); err != nil {
			continue
		}
		if !slices.Contains(seen, clone) {
			seen = append(seen, clone)
			projects = append(projects, projectAt(clone, people))
		}
	}
	return projects, unlisted
}

// projectAt returns a clone as a project, which is opened anew for each answer.
func projectAt(commonDir string, people []config.Person) pager.Project {
	visit := func(ctx context.Context, do func(pager.Pager) error) error {
		w, err := Open(ctx, homeOf(commonDir), desk.Write)
		if err != nil {
			return err
		}
		defer w.Close()
		if err := w.Writable(); err != nil {
			return err
		}
		if w.Local == nil {
			return nil
		}
		return do(w.Pager(ctx, people))
	}
	return pager.Project{Name: cloneName(commonDir), Visit: visit}
}
