package facts

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"seconder/internal/core/content"
	"seconder/internal/core/gate"
	"seconder/internal/core/policy"
	"seconder/internal/core/record"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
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

type scanner struct {
	store   *git.Store
	clean   *cleanSet
	hits    []record.Hit
	matches []secret.Match
}

func (s *scanner) add(place record.Hit, matches []secret.Match) {
	for _, m := range matches {
		place.Line, place.Kind = m.Line, m.Kind
		s.hits, s.matches = append(s.hits, place), append(s.matches, m)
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
	// The files of a commit past even that limit, or at a shallow clone's cut, cannot be listed. The decision holds it for that.
	if _, large := errors.AsType[*git.LimitError](err); large || (s.store.Shallow() && errors.Is(err, git.ErrMissing)) {
		return nil
	} else if err != nil {
		return err
	}
	var names strings.Builder
	deleted := slices.DeleteFunc(slices.Clone(files), func(f record.File) bool { return f.New.ID != "" })
	// A tree can name one large file thousands of times.
	type edit struct{ old, new, rules string }
	harmless := map[edit]bool{}
	inDeleted := sync.OnceValues(func() ([]secret.Match, error) { return SecretsBefore(ctx, s.store, deleted) })
	for _, f := range files {
		if f.Old.ID == "" {
			names.WriteString(string(f.Path) + "\n")
		}
		this := edit{f.Old.ID, f.New.ID, secret.RulesFor(string(f.Path))}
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
	s.add(here.Within(record.InFileNames), secret.Find("", names.String()))
	if len(s.hits) == before {
		s.clean.add(commit.ID)
	}
	return nil
}

// newIn returns the secrets that a commit adds to a file. It reads the whole file and not its added lines alone,
// since a private key can be replaced between the two lines that tell it.
func (s *scanner) newIn(ctx context.Context, commit git.Commit, f record.File) ([]secret.Match, error) {
	text, err := scannedText(ctx, s.store, f.New)
	if err != nil || text == "" {
		return nil, err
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

// scannedText returns what is searched of a file. Of a binary one that is its start without the zero bytes, which makes text of UTF-16.
// Of an LFS pointer it is the start of the content.
func scannedText(ctx context.Context, store *git.Store, v record.Version) (string, error) {
	const sniffed, ofBinary = 8000, 1 << 20
	if v.ID == "" || v.Mode == git.ModeSubmodule || v.Mode == git.ModeFolder {
		return "", nil
	}
	text, size, err := store.Blob(ctx, v.ID, ofBinary)
	if sum := content.Pointer(text); sum != "" {
		text, err = store.LargeFile(sum, ofBinary)
	}
	if strings.Contains(text[:min(len(text), sniffed)], "\x00") {
		return strings.ReplaceAll(text, "\x00", ""), err
	}
	if err == nil && size > ofBinary {
		text, _, err = store.Blob(ctx, v.ID, git.MaxPatch)
	}
	return text, err
}

// result leaves out what the target's own list allows.
func (s *scanner) result(ctx context.Context, p record.Proposal) (*Scanned, error) {
	found := &Scanned{Scan: record.Scan{Target: p.Target, Head: p.Head, Uncommitted: p.Dirty || (p.Staged && !p.Committed)}}
	if len(s.hits) == 0 {
		return found, nil
	}
	var texts [2]string
	for i, name := range []string{policy.SecretsConfig, policy.SecretsIgnore} {
		file, err := versionAt(ctx, s.store, p.PolicyCommit, name)
		if err != nil {
			return nil, err
		}
		if texts[i], err = scannedText(ctx, s.store, file); err != nil {
			return nil, err
		}
	}
	allowed, fault := secret.ParseAllowed(texts[0], texts[1])
	if fault != nil {
		found.ListFault = fault.Error()
	}
	for i, hit := range s.hits {
		if allowed.Has(hit.Commit, string(hit.Path), s.matches[i]) {
			continue
		}
		var err error
		if hit.Fingerprint, err = s.matches[i].Fingerprint(string(hit.Path)); err != nil {
			return nil, err
		}
		found.Hits, found.matches = append(found.Hits, hit), append(found.matches, s.matches[i])
	}
	return found, nil
}

// findSecrets reads what earlier scans found. It scans nothing itself, so that a decision stays quick.
func (g *gatherer) findSecrets(ctx context.Context) (err error) {
	// A commit that is judged by itself is scanned as part of the whole.
	if g.ledger == nil || g.past != nil || g.Proposal.Committed {
		return nil
	}
	heads := commitIDs(g.Change.Commits)
	g.Facts.Secrets, err = recordedSecrets(ctx, g.ledger, g.Guard.After, heads)
	for _, head := range heads {
		g.read = append(g.read, keys.Scan(head))
	}
	g.read = append(g.read, keys.FalseHits)
	return err
}

func commitIDs(commits []git.Commit) []string {
	ids := make([]string, len(commits))
	for i, commit := range commits {
		ids[i] = commit.ID
	}
	return ids
}

// recordedSecrets returns the newest scan of the last of some commits that has one. So a further commit does not hide a secret below it.
func recordedSecrets(ctx context.Context, book *ledger.Ledger, upTo int64, heads []string) (s gate.Secrets, err error) {
	under := make([]ledger.Key, len(heads))
	for i, head := range heads {
		under[i] = keys.Scan(head)
	}
	found, err := book.Find(ctx, upTo, under...)
	if err != nil || len(found) == 0 {
		return s, err
	}
	for _, scan := range record.All[*record.Scan](found) {
		if s.Scan == nil || slices.Index(heads, scan.Head) >= slices.Index(heads, s.Scan.Head) {
			s.Scan = scan
		}
	}
	if s.Scan != nil && s.Scan.Head != heads[len(heads)-1] {
		// What was said about an earlier head, or is in a commit that has landed since, is no part of this change.
		below := *s.Scan
		below.Head = heads[len(heads)-1]
		below.Hits = slices.DeleteFunc(slices.Clone(below.Hits), func(hit record.Hit) bool { return !slices.Contains(heads, hit.Commit) })
		s.Scan = &below
	}
	acts, err := book.Find(ctx, upTo, keys.FalseHits)
	s.Cleared = record.All[*record.Exception](acts)
	return s, err
}
