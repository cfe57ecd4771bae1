package fill

import (
	"crypto/sha1" //nolint:gosec // Git names files by it.
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"seconder/internal/core/record"
	"seconder/internal/sys/git"
)

// Files is how many the project has.
const Files = 12_000

// A change replaces a few lines in each of up to three files.
const lines, replaced = 24, 3

const mainRef, scratchRef = "refs/remotes/origin/main", "refs/fill/scratch"

// story is the project's commits, as input for git fast-import, which answers with each one's id.
type story struct {
	random *rand.Rand
	// popular picks files so that the busiest is in about one change of a hundred.
	popular *rand.Zipf
	text    [Files][lines]string
	stream  strings.Builder
	commits int
	rounds  []round
}

// round is a candidate and what became of it. Commits are counted from 1.
type round struct {
	thread, base, head int
	at                 time.Time
	message            string
	files              []record.File
	// changed has the lines of each file's patch.
	changed [][]string
	outcome record.Outcome
	risk    record.Risk
	// failed puts a review that timed out first. noted is set when the ledger learns of the landing.
	failed, waived, open, noted bool
}

type edit struct {
	file int
	text [lines]string
}

func newStory(parent string, o Options, end time.Time) *story {
	s := &story{random: rand.New(rand.NewPCG(1, 2))} //nolint:gosec // The same past each time.
	s.popular = rand.NewZipf(s.random, 1.01, 40, Files-1)
	all := make([]edit, Files)
	for file := range all {
		for i := range lines {
			s.text[file][i] = s.line()
		}
		all[file] = edit{file, s.text[file]}
	}
	const year = 365 * 24 * time.Hour
	tip := s.commit(mainRef, parent, "Import the project", end.Add(-year), all)
	var before int
	var last []edit
	for thread, reviews, open := 0, 0, 0; reviews < o.Reviews || open < o.Open; thread++ {
		at := end.Add(-year + year/time.Duration(o.Reviews+1)*time.Duration(min(reviews, o.Reviews)))
		// A tenth of the open threads were left long ago, and the others are among the latest.
		r := round{thread: thread, base: tip, at: at, noted: s.oneIn(20),
			open: open < o.Open && ((open <= o.Open/10 && reviews*(o.Open/10+1) >= open*o.Reviews) || (o.Reviews-reviews < 6*(o.Open-open)))}
		paths := s.paths()
		// Of five landings, one is rebased, one is squashed and three are pushed as they were reviewed.
		way := s.random.IntN(5)
		if way == 0 && before != 0 && !slices.ContainsFunc(last, func(e edit) bool { return slices.Contains(paths, e.file) }) {
			r.base = before
		}
		edits, count := s.work(&r, paths)
		if reviews += count; r.open {
			open++
			fmt.Fprintf(&s.stream, "reset refs/heads/%s\nfrom :%d\n", branchOf(thread), r.head)
			continue
		}
		if before, last = tip, edits; r.base != tip || way == 1 {
			tip = s.commit(mainRef, fmt.Sprint(":", tip), r.message, r.at.Add(time.Second), edits)
		} else {
			tip = r.head
		}
		for _, e := range edits {
			s.text[e.file] = e.text
		}
	}
	fmt.Fprintf(&s.stream, "reset %s\nfrom :%d\n", mainRef, tip)
	return s
}

// work adds a thread's rounds, and returns the last one's edits and the number of reviews.
func (s *story) work(r *round, paths []int) (edits []edit, reviews int) {
	r.message = fmt.Sprintf("%s the %s in %s (change %d)", s.pick("Round", "Cache", "Check", "Log", "Retry", "Split"),
		s.pick("refund", "rate", "invoice", "tax", "session", "export", "queue"), Path(paths[0])[:6], r.thread)
	for again := true; again; r.at = r.at.Add(time.Second) {
		edits, r.files, r.changed = nil, nil, nil
		for _, file := range paths {
			edits = append(edits, s.edit(r, file))
		}
		r.head = s.commit(scratchRef, fmt.Sprint(":", r.base), r.message, r.at, edits)
		again, r.failed = s.oneIn(3), s.oneIn(30)
		r.outcome, r.risk = record.Approve, record.Risk(s.pick("low", "low", "low", "med"))
		if r.waived = !again && !r.open && s.oneIn(50); again || r.waived || (r.open && s.oneIn(3)) {
			r.outcome = record.Changes
		} else if r.open && !s.oneIn(4) {
			r.risk = record.High
		}
		if reviews++; r.failed {
			reviews++
		}
		s.rounds = append(s.rounds, *r)
	}
	return edits, reviews
}

func (s *story) oneIn(n int) bool { return s.random.IntN(n) == 0 }

func (s *story) pick(words ...string) string { return words[s.random.IntN(len(words))] }

func (s *story) line() string {
	return fmt.Sprintf("\ttotal%d = rate(order, %d)\n", s.random.Uint32(), s.random.IntN(1000))
}

// Path names a file. The lower its number, the more often it is changed.
func Path(file int) string {
	return fmt.Sprintf("part%02d/unit%02d/file%05d.go", file%24, file/24%25, file)
}

func branchOf(thread int) string { return fmt.Sprint("past-", thread) }

func (s *story) paths() (picked []int) {
	for range 1 + s.random.IntN(3) {
		picked = append(picked, int(s.popular.Uint64())) //nolint:gosec // It is less than Files.
	}
	slices.SortFunc(picked, func(a, b int) int { return strings.Compare(Path(a), Path(b)) })
	return slices.Compact(picked)
}

func (s *story) edit(r *round, file int) edit {
	e, at := edit{file, s.text[file]}, s.random.IntN(lines-replaced)
	var changed []string
	for i := at; i < at+replaced; i++ {
		e.text[i] = s.line()
		changed = append(changed, "-"+s.text[file][i], "+"+e.text[i])
	}
	r.changed = append(r.changed, changed)
	r.files = append(r.files, record.File{Path: record.Path(Path(file)), Old: version(s.text[file]), New: version(e.text)})
	return e
}

func version(text [lines]string) record.Version {
	content := strings.Join(text[:], "")
	return record.Version{Mode: git.ModeFile, ID: fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)))} //nolint:gosec // As git does.
}

func (s *story) commit(ref, parent, message string, at time.Time, edits []edit) int {
	s.commits++
	fmt.Fprintf(&s.stream, "commit %s\nmark :%d\ncommitter Test <test@example.invalid> %d +0000\ndata %d\n%s\nfrom %s\n", ref, s.commits, at.Unix(), len(message), message, parent)
	for _, e := range edits {
		text := strings.Join(e.text[:], "")
		fmt.Fprintf(&s.stream, "M 100644 inline %s\ndata %d\n%s", Path(e.file), len(text), text)
	}
	fmt.Fprintf(&s.stream, "\nget-mark :%d\n", s.commits)
	return s.commits
}
