package replay

import (
	"fmt"
	"strings"

	"seconder/test/world"
)

// commit is one of the source's first-parent commits.
type commit struct {
	id, parent, subject string
}

func (c commit) String() string { return fmt.Sprintf("%.10s %q", c.id, c.subject) }

// fetchHistory brings the source's objects into a repository, and returns the commits that follow from, oldest first.
func fetchHistory(git *world.Actor, source, from string) []commit {
	git.Git("fetch", "-q", "--no-tags", source, "HEAD")
	start := git.In(source).Git("rev-parse", "--verify", from+"^{commit}")
	var history []commit
	for line := range strings.Lines(git.Git("log", "--first-parent", "--reverse", "--format=%H %s", start+"..FETCH_HEAD")) {
		id, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		history = append(history, commit{id: id, parent: start, subject: subject})
		start = id
	}
	return history
}

// The sample history has sampleLength commits after its first, of which sampleRange are replayed.
const sampleLength, sampleRange = 20, 15

// sampleHistory makes a repository in which each commit gives a body to one function in each of two files.
// Every body has the same error check, and a line that the other bodies have too.
func sampleHistory(w *world.World) string {
	git := w.Process().In(w.Path("sample"))
	w.Process().In(w.Root).Git("init", "-q", git.Dir)
	for done := range sampleLength + 1 {
		files := world.Files{"orders.go": sampleFile("Order", done), "refunds.go": sampleFile("Refund", done)}
		git.Commit(files, "-m", fmt.Sprintf("Serve region %d", done))
	}
	return git.Dir
}

func sampleFile(noun string, done int) string {
	var text strings.Builder
	text.WriteString("package shop\n")
	for region := range sampleLength + 1 {
		fmt.Fprintf(&text, "\n// Send%[1]s%[2]d serves region %[2]d.\nfunc Send%[1]s%[2]d(book *Book) error {\n", noun, region)
		if region <= done {
			fmt.Fprintf(&text, "\terr := book.Post%s(%d, rates[%d])\n", noun, region, 7*region)
			text.WriteString("\tif err != nil {\n\t\treturn err\n\t}\n\tbook.Flush()\n")
		}
		text.WriteString("\treturn nil\n}\n")
	}
	return text.String()
}
