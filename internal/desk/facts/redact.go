package facts

import (
	"context"
	"slices"

	"seconder/internal/core/record"
	"seconder/internal/sys/git"
	"seconder/internal/sys/secret"
)

// A change that has passed the scan adds no secret, but the files that it changes can have had some.
// Those are looked for in the whole files, since a hunk can show the middle of a key and nothing that tells it.

// SecretsBefore returns the secrets that files had before a change.
func SecretsBefore(ctx context.Context, store *git.Store, files []record.File) ([]secret.Match, error) {
	clean := loadClean(store)
	defer clean.save()
	var all []secret.Match
	for _, f := range files {
		// Some rules go by a file's name.
		name := string(record.DigestOf([]byte(f.Old.ID + " " + string(f.Path))))[:40]
		if f.Old.ID == "" || clean.has(name) {
			continue
		}
		content, err := scannedText(ctx, store, f.Old)
		if err != nil {
			return nil, err
		}
		found := secret.Find(string(f.Path), content)
		all = append(all, found...)
		if len(found) == 0 {
			clean.add(name)
		}
	}
	return all, nil
}

// SecretsAt returns the secrets in a tree's file.
func SecretsAt(ctx context.Context, store *git.Store, tree, path string) ([]secret.Match, error) {
	at, err := store.Lookup(ctx, tree, path)
	if err != nil {
		return nil, err
	}
	return SecretsBefore(ctx, store, []record.File{{Path: record.Path(path), Old: at}})
}

// SecretsAround returns the secrets that a patch of the span can show in its removed lines and its context.
func SecretsAround(ctx context.Context, store *git.Store, span record.Span) ([]secret.Match, error) {
	shown := slices.Concat(span.Files, span.Transient)
	// A transient version can have a secret that its commit's parent had, and that the target has since removed.
	for _, f := range span.Transient {
		shown = append(shown, record.File{Path: f.Path, Old: f.New})
	}
	return SecretsBefore(ctx, store, shown)
}

// Redacted is Canonical without the secrets that the files had before, and without some further ones.
// The id is that of the patch as it really is.
func (c *Change) Redacted(ctx context.Context, further ...secret.Match) (text, id string, err error) {
	text, id, err = c.Canonical(ctx)
	if err != nil {
		return "", "", err
	}
	secrets, err := SecretsAround(ctx, c.store, c.Span)
	if err != nil {
		return text, id, err
	}
	secrets = append(secrets, further...)
	if len(secrets) == 0 {
		return text, id, nil
	}
	// A binary file's content is encoded in the canonical patch, where nothing in it can be masked.
	plain, err := c.store.Patch(ctx, c.BaseTree, c.Tree)
	if err != nil {
		return "", id, err
	}
	return secret.Redactor(secrets)(plain), id, nil
}

// Unlifted scans the case, which may never have been submitted, and returns the secrets that would hold it.
func (c *Case) Unlifted(ctx context.Context) ([]secret.Match, error) {
	found, err := ScanSecrets(ctx, c.Change.store, c.Proposal)
	if err != nil {
		return nil, err
	}
	var secrets []secret.Match
	for i, hit := range found.Hits {
		if c.Facts.Secrets.ClearedBy(hit) == nil {
			secrets = append(secrets, found.matches[i])
		}
	}
	return secrets, nil
}
