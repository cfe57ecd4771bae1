package web

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"seconder/internal/core/patch"
	"seconder/internal/core/review"
)

// A page holds this much of a diff. The rest is loaded file by file, and a longer file piece by piece.
const pageLines, pageBytes = 8000, 2 << 20

// diff is a patch laid out for a page.
type diff struct {
	Files []*file
	// Loose are the findings about the message, or about files that the change leaves alone.
	Loose          []*note
	Added, Removed int
}

type file struct {
	patch.File
	Number int
	// Link shows the file alone, and More the piece that follows Rows.
	Link, More     string
	Remark         string
	Added, Removed int
	// Notes are the findings that belong to no line of Rows.
	Notes []*note
	// Marks are the ids of those that do, for links to find while the file is not shown.
	Marks []string
	Shown bool
	Rows  []row

	// text is where quotes are looked for.
	text review.Sources
}

// row is a line, or with the Kind "hunk" a heading.
type row struct {
	Kind, Old, New, Text string
	// CR is set for a line that ends with a carriage return.
	CR    bool
	Notes []*note

	line patch.Line
}

func newDiff(net, transient []patch.File, link string) diff {
	var d diff
	for i, text := range slices.Concat(net, transient) {
		f := &file{File: text, Number: i + 1, Link: link + strconv.Itoa(i+1), Remark: remarkOn(text)}
		for op := range text.Changed() {
			if op == '+' {
				f.Added++
			} else {
				f.Removed++
			}
		}
		if i < len(net) {
			d.Added, d.Removed = d.Added+f.Added, d.Removed+f.Removed
			f.text.Files = []patch.File{text}
		} else {
			f.Remark = strings.TrimSuffix("a commit has this, and a later one takes it back, "+f.Remark, ", ")
			f.text.Transient = []patch.File{text}
		}
		d.Files = append(d.Files, f)
	}
	return d
}

// remarkOn says what the lines of a file's patch do not.
func remarkOn(f patch.File) string {
	var remarks []string
	kinds := map[string]string{"100644": "file", "100755": "executable file", "120000": "symbolic link", "160000": "submodule"}
	headers := map[string]string{"new file mode ": "new ", "deleted file mode ": "deleted ", "old mode ": "was: ", "new mode ": "is now: "}
	for line := range strings.Lines(f.Text) {
		for start, words := range headers {
			if mode, ok := strings.CutPrefix(line, start); ok {
				remarks = append(remarks, words+kinds[strings.TrimSpace(mode)])
			}
		}
	}
	if f.Binary {
		remarks = append(remarks, "binary, not shown")
	}
	return strings.Join(remarks, ", ")
}

// lay makes the rows of a file, once.
func (f *file) lay() {
	if f.Rows != nil {
		return
	}
	number := func(n int) string { return strings.TrimPrefix(strconv.Itoa(n), "0") }
	kinds := map[byte]string{'+': "add", '-': "del", ' ': "same"}
	for i, hunk := range f.Hunks() {
		if first := hunk.Lines; i > 0 || (len(first) > 0 && max(first[0].Old, first[0].New) > 1) {
			f.Rows = append(f.Rows, row{Kind: "hunk", Text: strings.TrimSuffix(hunk.Heading, "\r")})
		}
		for _, line := range hunk.Lines {
			text, cr := strings.CutSuffix(line.Text, "\r")
			laid := row{Kind: kinds[line.Op], Old: number(line.Old), New: number(line.New), Text: text, CR: cr, line: line}
			f.Rows = append(f.Rows, laid)
		}
	}
}

// fit shows as many whole files as a page holds, those with findings first.
func (d *diff) fit() {
	lines, bytes := pageLines, pageBytes
	for _, withFindings := range []bool{true, false} {
		for _, f := range d.Files {
			if withFindings != (len(f.Marks) > 0) {
				continue
			}
			count := strings.Count(f.Text, "\n")
			if count > lines || len(f.Text) > bytes {
				continue
			}
			f.lay()
			f.Shown = true
			lines -= count
			bytes -= len(f.Text)
		}
	}
}

// only keeps one file, from one of its rows on.
func (d *diff) only(number, from string) error {
	i, _ := strconv.Atoi(number)
	if i < 1 || i > len(d.Files) {
		return failure{http.StatusNotFound, errors.New("the change has no such file; its page lists them")}
	}
	f := d.Files[i-1]
	f.lay()
	start, _ := strconv.Atoi(from) // Anything else starts at the top.
	start = min(max(0, start), len(f.Rows))
	end := start
	for bytes := 0; end < len(f.Rows) && end-start < pageLines && bytes < pageBytes; end++ {
		bytes += len(f.Rows[end].Text)
	}
	if end < len(f.Rows) {
		separator := "?"
		if strings.Contains(f.Link, "?") {
			separator = "&"
		}
		f.More = f.Link + separator + "from=" + strconv.Itoa(end)
	}
	f.Shown, f.Rows = true, f.Rows[start:end]
	d.Files, d.Loose = []*file{f}, nil
	return nil
}
