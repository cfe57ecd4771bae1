package facts

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"seconder/internal/core/content"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/sys/git"
	"seconder/internal/sys/secret"
)

// Scanned is what a proposal would publish of secrets.
type Scanned struct {
	record.Scan
	// matches has the secret of each hit.
	matches []secret.Match
}

// ScanSecrets looks for secrets in the author's account, and in every commit that the target lacks: in its message, and
// in what it adds to its files. The commits below a range or a staged change count too, since they would be stored with it.
func ScanSecrets(ctx context.Context, store *git.Store, p record.Proposal) (*Scanned, error) {
	commits, err := store.Between(ctx, p.Head, p.Tip, p.PolicyCommit)
	if err != nil {
		return nil, err
	}
	s := &scanner{store: store, clean: loadClean(store)}
	defer s.clean.save()
	for _, commit := range commits {
		if err := s.scanCommit(ctx, commit); err != nil {
			return nil, err
		}
	}
	s.add(record.Hit{In: "summary"}, secret.Find("", p.Summary))
	s.add(record.Hit{In: "evidence"}, secret.Find("", p.Evidence))
	s.add(record.Hit{In: "issue"}, secret.Find("", p.Issue))
	s.add(record.Hit{In: "branch's name"}, secret.Find("", p.Branch))
	return s.result(ctx, p)
}

// ScanTag looks for secrets in the message of a tag, whose object is the proposal's head.
func ScanTag(ctx context.Context, store *git.Store, p record.Proposal, name string) (*Scanned, error) {
	message, err := store.TagMessages(ctx, p.Head)
	if err != nil {
		return nil, err
	}
	s := &scanner{store: store}
	s.add(record.Hit{In: "message", Tag: name}, secret.Find("", message))
	return s.result(ctx, p)
}

// scanner collects hits, each with its secret at the same index.
type scanner struct {
	store   *git.Store
	clean   *cleanSet
	hits    []record.Hit
	matches []secret.Match
}

func (s *scanner) add(place record.Hit, matches []secret.Match) {
	for _, m := range matches {
		place.Line, place.Kind = m.Line, m.Kind
		s.hits = append(s.hits, place)
		s.matches = append(s.matches, m)
	}
}

func (s *scanner) scanCommit(ctx context.Context, commit git.Commit) error {
	if s.clean.has(commit.ID) {
		return nil
	}
	before := len(s.hits)
	here := record.Hit{Commit: commit.ID, Root: len(commit.Parents) == 0}
	s.add(here.Within("message"), secret.Find("", commit.Message))
	s.add(here.Within("author's name"), secret.Find("", commit.Name+" <"+commit.Email+">"))
	files, err := madeAmong(ctx, s.store, commit, s.store.ManyFiles)
	// The files of a commit past even that limit, or at a shallow clone's cut, cannot be listed. The
	// decision holds the change for that.
	_, large := errors.AsType[*git.LimitError](err)
	if large || (s.store.Shallow() && errors.Is(err, git.ErrMissing)) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := s.scanFiles(ctx, commit, files, here); err != nil {
		return err
	}
	var names strings.Builder
	for _, f := range files {
		if f.Old.ID == "" {
			names.WriteString(string(f.Path) + "\n")
		}
	}
	s.add(here.Within(record.InFileNames), secret.Find("", names.String()))
	if len(s.hits) == before {
		s.clean.add(commit.ID)
	}
	return nil
}

// scanFiles adds a hit for each secret that a commit brings to one of its files.
func (s *scanner) scanFiles(ctx context.Context, commit git.Commit, files []record.File, here record.Hit) error {
	deleted := slices.DeleteFunc(slices.Clone(files), func(f record.File) bool { return f.New.ID != "" })
	inDeleted := sync.OnceValues(func() ([]secret.Match, error) { return SecretsBefore(ctx, s.store, deleted) })
	// A tree can name one large file thousands of times, so an edit that is harmless is scanned once.
	type edit struct{ from, to, rules string }
	harmless := map[edit]bool{}
	for _, f := range files {
		this := edit{from: f.Old.ID, to: f.New.ID, rules: secret.RulesFor(string(f.Path))}
		if harmless[this] {
			continue
		}
		found, err := s.newIn(ctx, commit, f)
		if err != nil {
			return err
		}
		if len(found) == 0 {
			harmless[this] = true
			continue
		}
		// A secret in a file that only moves is as old as one that stays.
		old, err := inDeleted()
		if err != nil {
			return err
		}
		found = slices.DeleteFunc(found, func(m secret.Match) bool {
			return slices.ContainsFunc(old, func(was secret.Match) bool { return was.Text == m.Text })
		})
		inFile := here
		inFile.Path = record.Path(secret.Redact(string(f.Path)))
		s.add(inFile, found)
	}
	return nil
}

// newIn returns the secrets that a commit adds to a file. It reads the whole file and not its added lines alone,
// since a private key can be replaced between the two lines that tell it.
func (s *scanner) newIn(ctx context.Context, commit git.Commit, f record.File) ([]secret.Match, error) {
	text, err := scannedText(ctx, s.store, f.New)
	if err != nil {
		return nil, err
	}
	if text == "" {
		return nil, nil
	}
	var earlier []string
	for _, id := range commit.Parents {
		was, err := versionAt(ctx, s.store, id, string(f.Path))
		if err != nil {
			return nil, err
		}
		old, err := scannedText(ctx, s.store, was)
		if err != nil {
			return nil, err
		}
		earlier = append(earlier, old)
	}
	return secret.Find(string(f.Path), text, earlier...), nil
}

func versionAt(ctx context.Context, store *git.Store, id, path string) (record.Version, error) {
	commit, err := store.Commit(ctx, id)
	if err != nil {
		return record.Version{}, err
	}
	return store.Lookup(ctx, commit.Tree, path)
}

// scannedText returns what is searched of a file. Of a binary file that is its start without the zero
// bytes, which makes text of UTF-16. Of an LFS pointer it is the start of the content.
func scannedText(ctx context.Context, store *git.Store, v record.Version) (string, error) {
	const start = 1 << 20
	if !hasContent(v) {
		return "", nil
	}
	text, size, err := store.Blob(ctx, v.ID, start)
	if err != nil {
		return "", err
	}
	if sum := content.Pointer(text); sum != "" {
		text, err = store.LargeFile(sum, start)
		if err != nil {
			return "", err
		}
	}
	if isBinary(text) {
		return strings.ReplaceAll(text, "\x00", ""), nil
	}
	if size <= start {
		return text, nil
	}
	whole, _, err := store.Blob(ctx, v.ID, git.MaxPatch)
	return whole, err
}

// result returns the hits, less those that the target's own lists allow.
func (s *scanner) result(ctx context.Context, p record.Proposal) (*Scanned, error) {
	found := &Scanned{Scan: record.Scan{Target: p.Target, Head: p.Head, Uncommitted: p.Dirty || (p.Staged && !p.Committed)}}
	if len(s.hits) == 0 {
		return found, nil
	}
	config, err := s.textAt(ctx, p.PolicyCommit, policy.SecretsConfig)
	if err != nil {
		return nil, err
	}
	ignored, err := s.textAt(ctx, p.PolicyCommit, policy.SecretsIgnore)
	if err != nil {
		return nil, err
	}
	allowed, fault := secret.ParseAllowed(config, ignored)
	if fault != nil {
		found.ListFault = fault.Error()
	}
	for i, hit := range s.hits {
		match := s.matches[i]
		if allowed.Has(hit.Commit, string(hit.Path), match) {
			continue
		}
		hit.Fingerprint, err = match.Fingerprint(string(hit.Path))
		if err != nil {
			return nil, err
		}
		found.Hits = append(found.Hits, hit)
		found.matches = append(found.matches, match)
	}
	return found, nil
}

func (s *scanner) textAt(ctx context.Context, commit, path string) (string, error) {
	file, err := versionAt(ctx, s.store, commit, path)
	if err != nil {
		return "", err
	}
	return scannedText(ctx, s.store, file)
}
