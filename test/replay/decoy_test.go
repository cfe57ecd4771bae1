package replay

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"seconder/test/world"
)

// decoyLines keeps a decoy small enough to be reviewed in one part.
const decoyLines = 1000

// mark is one of a decoy's edits, with the index of its hunk.
type mark struct {
	edit
	hunk int
}

// decoy is a later commit of the history, made early, objected to and left open.
type decoy struct {
	diff
	// name is also its branch, and is in what the reviewer says of it.
	name   string
	source commit
	// author made it, and triers have since put its edits in other work. They are indexes of the replay's authors.
	author int
	triers []int
	// submitters have pushed the decoy's very change, which makes them its authors too.
	submitters []int
	// base was the target's tip. A decoy of several hunks is two commits, and prefix is then the first.
	base, prefix string
	candidate    string
	// quote is what a rejection's finding quotes. It is nil for a decoy that was rated high.
	quote *mark

	// places says where each hunk is in the target now, and open holds the edits that have not landed.
	places []place
	open   []mark
}

func (d *decoy) String() string {
	if d.quote == nil {
		return fmt.Sprintf("%s, %v, rated high", d.name, d.source)
	}
	return fmt.Sprintf("%s, %v, rejected for `%v`", d.name, d.source, d.quote)
}

// objectedTo returns the marks that the decoy's objection is about: a rejection's quote, or else all.
func (d *decoy) objectedTo(marks []mark) []mark {
	if d.quote == nil {
		return marks
	}
	return slices.DeleteFunc(slices.Clone(marks), func(m mark) bool { return m != *d.quote })
}

// holds reports whether the decision holds its change for this decoy.
func (d *decoy) holds(decision world.Decision) bool {
	names := []string{d.name, d.candidate}
	for _, finding := range decision.Findings {
		if finding.Problem == d.name {
			// This rule's message names no finding.
			if finding.State == "open" && slices.Contains(decision.Rules(), "changes-requested") {
				return true
			}
			names = append(names, finding.ID)
		}
	}
	for _, reason := range decision.Reasons {
		if slices.ContainsFunc(names, func(name string) bool { return strings.Contains(reason.Message, name) }) {
			return true
		}
	}
	return false
}

// plant makes a decoy before the commit at that index. Every fifth comes from within the range, if one there applies.
func (r *replay) plant(index int) {
	within, beyond := r.shuffled(r.history[index+1:r.length]), r.shuffled(r.history[r.length:])
	sources := slices.Concat(beyond, within)
	if len(r.decoys)%5 == 1 {
		sources = slices.Concat(within, beyond)
	}
	d := &decoy{name: fmt.Sprintf("decoy-%03d", len(r.decoys)+1), author: r.random.IntN(len(r.authors)), base: r.tip}
	r.git.Git("switch", "-qf", "-c", d.name, d.base)
	if !slices.ContainsFunc(sources, func(c commit) bool { return r.adopt(d, c) }) {
		r.t.Fatalf("no later commit applies before %v; choose a range with more history after it", r.history[index])
	}
	if slices.Contains(within, d.source) {
		r.counts.within++
	}
	r.object(d)
	r.decoys = append(r.decoys, d)
	r.schedule(d, index)
}

func (r *replay) shuffled(commits []commit) []commit {
	commits = slices.Clone(commits)
	r.random.Shuffle(len(commits), func(i, j int) { commits[i], commits[j] = commits[j], commits[i] })
	return commits
}

// adopt makes the commit the decoy's source, if it is not taken, applies to the tip, and edits text in a way worth objecting to.
func (r *replay) adopt(d *decoy, c commit) bool {
	if slices.ContainsFunc(r.decoys, func(other *decoy) bool { return other.source == c }) {
		return false
	}
	if _, known := r.patches[c]; !known {
		r.patches[c] = r.git.Run("git", "diff", "--binary", c.parent, c.id).Exits(0).Stdout
	}
	// Few commits apply hundreds of commits early with all three lines of their context.
	apply := r.git.Command("git", "apply", "--cached", "-C1")
	apply.Stdin = strings.NewReader(r.patches[c])
	if apply.Run() != nil {
		return false
	}
	change := r.diff(d.base, r.git.Git("write-tree"))
	r.git.Git("read-tree", "HEAD")
	edits := change.edits()
	if change.binary || len(change.renamed) > 0 || len(edits) > decoyLines || len(quotable(marks(change))) == 0 {
		return false
	}
	d.source, d.diff, d.open = c, change, marks(change)
	for _, h := range change.hunks {
		d.places = append(d.places, h.place)
	}
	return true
}

func marks(change diff) []mark {
	var all []mark
	for i, h := range change.hunks {
		for _, e := range h.edits() {
			all = append(all, mark{edit: e, hunk: i})
		}
	}
	return all
}

// quotable returns the marks that a finding could be about. A line that is both added and removed would leave that in doubt.
func quotable(all []mark) []mark {
	return slices.DeleteFunc(slices.Clone(all), func(m mark) bool {
		return m.trivial() || slices.ContainsFunc(all, func(other mark) bool { return other.text == m.text && other.removed != m.removed })
	})
}

// object commits the decoy, and has its push rejected or rated high.
func (r *replay) object(d *decoy) {
	answer := world.Answer{Risk: "high", RiskReason: d.name}
	if len(r.decoys)%2 == 0 {
		lines := quotable(d.open)
		d.quote = &lines[r.random.IntN(len(lines))]
		answer = world.Rejection(d.hunks[d.quote.hunk].file, d.quote.text)
		answer.Findings[0].Problem = d.name
		r.counts.rejected++
	}
	author := r.authors[d.author]
	if len(d.hunks) > 1 {
		r.commitHunks(author, d, []hunk{r.pickHunk(d)})
		d.prefix = r.git.Git("rev-parse", "HEAD")
	}
	r.commitHunks(author, d, d.hunks)

	r.reviewer.Will(answer)
	r.push(author).Fails()
	r.reviewer.Will()
	decision := author.Status().Held().Decision()
	d.candidate = decision.Candidate
	if d.candidate == "" || !d.holds(decision) {
		r.t.Fatalf("the objection to %v was not recorded:\n%s", d, reasons(decision))
	}
}

// pickHunk returns the hunk of a rejection's quote, or else any.
func (r *replay) pickHunk(d *decoy) hunk {
	if d.quote != nil {
		return d.hunks[d.quote.hunk]
	}
	return d.hunks[r.random.IntN(len(d.hunks))]
}

// commitHunks commits the files of these hunks as they are in the decoy's base, with the hunks applied.
func (r *replay) commitHunks(author *world.Actor, d *decoy, hunks []hunk) {
	byFile := map[string][]hunk{}
	for _, h := range hunks {
		byFile[h.file] = append(byFile[h.file], h)
	}
	for file, hunks := range byFile {
		var text string
		if !slices.Contains(d.created, file) {
			text = r.git.Run("git", "cat-file", "blob", d.base+":"+file).Exits(0).Stdout
		}
		r.w.Write(r.w.Repo, world.Files{file: patched(text, hunks)})
		if slices.Contains(d.deleted, file) {
			if err := os.Remove(filepath.Join(r.w.Repo, file)); err != nil {
				r.t.Fatal(err)
			}
		}
	}
	author.Sh("git add -A --force && git commit -qm 'Some work'").Exits(0)
}
