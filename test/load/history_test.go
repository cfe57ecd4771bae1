package load

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/desk/facts"
	"seconder/internal/desk/keys"
	"seconder/internal/sys/git"
	"seconder/internal/sys/ledger"
)

// The project has this many files of this many lines. A change replaces a few lines in each of up to three.
const files, lines, replaced = 1000, 48, 6

// source makes a project's commits, as input for git fast-import.
type source struct {
	random *rand.Rand
	// popular picks files so that the busiest is in about one change of seventy.
	popular *rand.Zipf
	text    [files][lines]string
	stream  strings.Builder
}

// edit is a commit's effect on one file.
type edit struct {
	file int
	text [lines]string
	// changed are the lines of its patch.
	changed []string
}

func newSource() *source {
	s := &source{random: rand.New(rand.NewPCG(1, 2))}
	s.popular = rand.NewZipf(s.random, 1.01, 40, files-1)
	var all []edit
	for file := range files {
		for i := range lines {
			s.text[file][i] = s.line()
		}
		all = append(all, edit{file: file, text: s.text[file]})
	}
	s.commit("refs/heads/main", "", all)
	return s
}

func (s *source) line() string {
	return fmt.Sprintf("\ttotal%d = rate(order, %d)\n", s.random.Uint32(), s.random.IntN(1000))
}

func pathOf(file int) string { return fmt.Sprintf("part%02d/file%03d.go", file%32, file) }

// change returns edits that leave each file's first lines to others.
func (s *source) change() (edits []edit) {
	for range 1 + s.random.IntN(3) {
		file := int(s.popular.Uint64())
		if !slices.ContainsFunc(edits, func(e edit) bool { return e.file == file }) {
			edits = append(edits, s.edit(file, 2*replaced+s.random.IntN(lines-3*replaced)))
		}
	}
	return edits
}

func (s *source) edit(file, at int) edit {
	e := edit{file: file, text: s.text[file]}
	for i := at; i < at+replaced; i++ {
		e.text[i] = s.line()
		e.changed = append(e.changed, "-"+s.text[file][i], "+"+e.text[i])
	}
	return e
}

// commit adds one to a ref. Without a parent it follows the ref's last, and later changes build on it.
func (s *source) commit(ref, parent string, edits []edit) {
	fmt.Fprintf(&s.stream, "commit %s\ncommitter Test <test@example.invalid> %d +0000\ndata 7\nchange\n", ref, 1_700_000_000+s.stream.Len()/1000)
	if parent != "" {
		fmt.Fprintf(&s.stream, "from %s\n", parent)
	}
	for _, e := range edits {
		text := strings.Join(e.text[:], "")
		fmt.Fprintf(&s.stream, "M 100644 inline %s\ndata %d\n%s", pathOf(e.file), len(text), text)
		if parent == "" {
			s.text[e.file] = e.text
		}
	}
}

// spans reads git log --raw, oldest first, and returns what each commit but the first changed.
func spans(log string) (all []record.Span) {
	var last record.Span
	for line := range strings.Lines(log) {
		if f := strings.Fields(line); len(f) == 2 {
			last = record.Span{Base: last.Head, BaseTree: last.Tree, Head: f[0], Tree: f[1]}
			all = append(all, last)
		} else if len(f) == 6 {
			s := &all[len(all)-1]
			s.Files = append(s.Files, record.File{Path: record.Path(f[5]), Old: record.Version{Mode: git.ModeFile, ID: f[2]}, New: record.Version{Mode: git.ModeFile, ID: f[3]}})
		}
	}
	return all[1:]
}

func sketch(edits []edit, byPath bool) record.Sketch {
	var hashes facts.Lines
	for _, e := range edits {
		salt := map[bool]string{true: pathOf(e.file)}[byPath]
		for _, line := range e.changed {
			hashes = append(hashes, crc32.ChecksumIEEE([]byte(salt+line[:1]+patch.Squeeze(line[1:]))))
		}
	}
	slices.Sort(hashes)
	return hashes.Sketch()
}

// reviewed returns the nth review's records, with the keys and texts that the desk gives them. Every fifth is a
// rejection, whose thread the next one continues. Packs are left out, since the upstream has these commits.
func reviewed(n int, span record.Span, edits []edit) []ledger.Entry {
	meta := func(prefix string) record.Meta {
		return record.Meta{ID: fmt.Sprintf("%s%08x", prefix, n), At: time.Now().UTC().Add(-time.Hour).Truncate(time.Millisecond)}
	}
	rejected, work := n%5 == 0, n
	if n%5 == 1 {
		work--
	}
	thread, holder := fmt.Sprintf("w%016x", work), fmt.Sprint("author", work%clients)
	by := record.Caller{Kind: record.CallerAgent, Agent: holder, User: holder, Token: record.ScopeAuthor}
	var text string
	for _, e := range edits {
		text += "--- a/" + pathOf(e.file) + "\n+++ b/" + pathOf(e.file) + "\n" + strings.Join(e.changed, "")
	}
	prompt, reply := "Review this change.\n"+text, fmt.Sprintf(`{"token": "%032x", "summary": "It does what it says."}`, n)

	note := &record.Commit{Meta: meta("m"), Commit: span.Head, Sketch: sketch(edits, true), By: by}
	p := record.Proposal{Target: "refs/heads/main", Tip: span.Base, PolicyCommit: span.Base, Head: span.Head, Owner: holder, Branch: fmt.Sprint("refs/heads/past-", work)}
	c := &record.Candidate{Meta: meta("c"), Thread: thread, Proposal: p, Span: span, Message: "change", PatchID: span.Tree,
		Patch: record.DigestOf([]byte(text)), Sketch: sketch(edits, false), By: by, Authors: []record.Caller{by}}
	a := &record.Assignment{Meta: meta("a"), Thread: thread, Candidate: c.ID, Proposal: p, By: []string{"auto"}}
	claim := &record.Claim{Meta: meta("k"), Thread: thread, Assignment: a.ID, Reviewer: record.Reviewer{Name: "rev", Vendor: "acme"}, Round: meta("n").ID, Parts: 1}
	r := &record.Review{Meta: meta("r"), Thread: thread, Candidate: c.ID, Assignment: a.ID, Round: claim.Round, Parts: 1, Reviewer: "rev", Vendor: "acme",
		Outcome: cmp.Or(map[bool]record.Outcome{true: record.Changes}[rejected], record.Approve), Risk: "low", RiskReason: "It is small.",
		Summary: "It does what it says.", Prompt: record.DigestOf([]byte(prompt)), Reply: record.DigestOf([]byte(reply))}
	inThread := []ledger.Key{keys.Thread(thread)}
	reviewKeys := []ledger.Key{inThread[0], ledger.Key("run " + r.Round)}
	if rejected {
		r.Findings = []record.Finding{{ID: meta("f").ID, File: pathOf(edits[0].file), Line: 1, Quote: edits[0].changed[1][1:],
			Problem: "The rate is wrong.", Require: "Use the order's.", Severity: record.Blocking, Place: record.InAdded}}
		reviewKeys = append(reviewKeys, ledger.Key("finding "+r.Findings[0].ID))
	}
	return []ledger.Entry{{Record: note, Keys: keys.OfCommit(note)}, {Record: c, Keys: keys.OfCandidate(c), Texts: []string{text}},
		{Record: a, Keys: inThread}, {Record: claim, Keys: inThread}, {Record: r, Keys: reviewKeys, Texts: []string{prompt, reply}},
		{Record: &record.Close{Meta: meta("z"), Thread: thread, Assignment: a.ID}, Keys: inThread}}
}
