package desk

import (
	"context"
	"errors"
	"slices"
	"strings"

	"seconder/internal/core/record"
	"seconder/internal/core/review"
	"seconder/internal/desk/facts"
	"seconder/internal/sys/git"
	"seconder/internal/sys/secret"
)

// redactorFor returns what masks the secrets that a round's requests can show. The change's own lines
// and its author's account have passed the scan, so that nothing which the change brings is hidden.
func (d *Desk) redactorFor(ctx context.Context, c *record.Candidate, r review.Request) (func(string) string, error) {
	secrets, err := facts.SecretsAround(ctx, d.store, c.Span)
	if err != nil {
		return nil, err
	}
	inHistory, err := d.secretsInHistory(ctx, r)
	if err != nil {
		return nil, err
	}
	return secret.Redactor(slices.Concat(secrets, inHistory, secret.Find("", r.Background()))), nil
}

// secretsInHistory returns those in each version of a file that the history's patches show some of.
func (d *Desk) secretsInHistory(ctx context.Context, r review.Request) ([]secret.Match, error) {
	var shown []record.File
	for _, entry := range r.History {
		commit, err := d.store.Commit(ctx, entry.ID)
		if err != nil {
			return nil, err
		}
		for _, edit := range d.editsOf(ctx, commit, slices.Sorted(slices.Values(entry.Paths))) {
			if edit.From == "" {
				continue
			}
			for _, tree := range []string{edit.From, edit.To} {
				at, err := d.store.Lookup(ctx, tree, edit.Path)
				if err != nil {
					return nil, err
				}
				if strings.Contains(r.HistoryPatch, at.ID) {
					shown = append(shown, record.File{Path: record.Path(edit.Path), Old: at})
				}
			}
		}
	}
	return facts.SecretsBefore(ctx, d.store, shown)
}

// redactWords masks the secrets in what a reviewer wrote. It has a checkout, where it can have read any.
// The run's token looks like a secret, and stays.
func (d *Desk) redactWords(ctx context.Context, c *record.Candidate, token string, texts ...*string) error {
	secrets, err := facts.SecretsAround(ctx, d.store, c.Span)
	// A verdict must be stored although git has lost the candidate's objects meanwhile.
	if err != nil && !errors.Is(err, git.ErrMissing) {
		return err
	}
	// Some rules cannot see a secret among the escaped line ends of a JSON string.
	unescape := strings.NewReplacer(`\n`, "\n", `\t`, "\t")
	for _, text := range texts {
		secrets = append(secrets, secret.Find("", unescape.Replace(*text))...)
	}
	isToken := func(m secret.Match) bool { return token != "" && strings.Contains(m.Text, token) }
	mask := secret.Redactor(slices.DeleteFunc(secrets, isToken))
	for _, text := range texts {
		*text = mask(*text)
	}
	return nil
}

// nearSecret reports whether the file that a finding quotes has a secret, or may have.
// The code around it is then not shown.
func (d *Desk) nearSecret(ctx context.Context, c *record.Candidate, f record.Finding) bool {
	if f.File == "" {
		return false
	}
	tree := c.Tree
	if f.Place == record.InRemoved {
		tree = c.BaseTree
	}
	secrets, err := facts.SecretsAt(ctx, d.store, tree, f.File)
	return err != nil || len(secrets) > 0
}
