package published

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"seconder/test/world"
)

// paths are the files that a history edits, odd ones among them.
var paths = []string{"a.go", "a.go", "b.go", "dir/c.py", "with space.txt", "café.md", "yarn.lock", "big.gen", "logo.png"}

func pick[T any](h *history, options ...T) T { return options[h.random.IntN(len(options))] }

// word draws a new word, of letters alone, so that nothing takes it for a version or a checksum.
func (h *history) word() string {
	h.words++
	return "mark" + strings.Map(func(digit rune) rune { return digit - '0' + 'g' }, fmt.Sprint(h.words)) + "z"
}

// work takes a few steps, among which the work so far may be reviewed.
func (h *history) work() {
	for range 2 + h.random.IntN(6) {
		name := pick(h, "add", "add", "add", "replace", "replace", "replace", "odd", "delete", "move", "side", "evil merge", "rebase", "review", "reject")
		h.steps = append(h.steps, name)
		h.step(name, pick(h, paths...))
	}
}

func (h *history) step(name, path string) {
	switch name {
	case "add":
		h.write(path, h.read(path)+h.lines(path))
	case "replace":
		_, rest, _ := strings.Cut(h.read(path), "\n")
		h.write(path, h.lines(path)+rest[:h.random.IntN(2)*len(rest)])
	case "odd":
		h.writeOdd(path)
	case "delete":
		h.author.Git("rm", "-q", "--ignore-unmatch", "--", path)
	case "move":
		if text := h.read(path); text != "" {
			h.author.Git("rm", "-q", "--", path)
			// What is moved out of a generated file would keep that file's excuse.
			if !strings.HasSuffix(path, ".gen") {
				h.write(pick(h, paths...), text)
			}
		}
	case "side", "evil merge":
		h.merge(name == "evil merge", path)
		return
	case "rebase":
		h.w.Upstream(world.Files{fmt.Sprint("upstream", len(h.steps)): "from elsewhere\n"})
		if h.author.Run("git", "pull", "-q", "--rebase", "origin", "main").Code != 0 {
			h.author.Git("rebase", "--abort")
		}
		return
	case "review", "reject":
		h.review(name == "reject")
		return
	}
	h.author.Commit(nil, "--allow-empty", "-m", name)
}

// lines returns one new line, or for a file that is meant to be large, many.
func (h *history) lines(path string) string {
	text := "call(" + h.word() + ")\n"
	if strings.HasSuffix(path, ".lock") || strings.HasSuffix(path, ".gen") {
		for i := range 300 {
			text += fmt.Sprintf("  version \"%d.%d.0\" # padding, so that the patch is large\n", h.words, i)
		}
	}
	return text
}

func (h *history) read(path string) string {
	name := filepath.Join(h.w.Repo, path)
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := os.ReadFile(name)
	return string(text)
}

func (h *history) write(path, text string) {
	os.Remove(filepath.Join(h.w.Repo, path))
	h.w.Write(h.w.Repo, world.Files{path: text})
}

func (h *history) writeOdd(path string) {
	word := h.word()
	switch pick(h, "line ends", "no last line end", "binary", "image's first bytes", "link", "program") {
	case "line ends":
		h.write(path, "\ufeff"+word+"\r\n"+h.word()+"\r"+h.word()+"\r\n")
	case "no last line end":
		h.write(path, h.read(path)+word)
	case "binary":
		h.write(path, "\x00"+word+"\n"+h.read(path))
	case "image's first bytes":
		h.write(path, "\x89PNG\r\n\x1a\n\x00\necho "+word+"\n")
	case "link":
		h.write(path, "")
		h.author.Run("ln", "-sf", word, path).Exits(0)
	case "program":
		h.write(path, "#!/bin/sh\n"+h.lines(path))
	}
}

// merge brings in a side branch. Its work may be thrown away, and the merge may have a line of its own.
func (h *history) merge(evil bool, path string) {
	h.names++
	side := fmt.Sprint("side", h.names)
	h.author.Git("switch", "-qc", side, pick(h, "HEAD", "origin/main"))
	h.step("add", path)
	h.step(pick(h, "replace", "odd", "add"), path)
	h.author.Git("switch", "-q", "work")
	h.author.Run("git", "merge", "-q", "--no-ff", "--no-commit", pick(h, "-Xours", "-Xtheirs", "-sours"), side)
	if evil {
		h.write(path, h.lines(path))
	}
	h.author.Commit(nil, "--allow-empty", "-m", "merge")
}

// review has the work read now, so that the push rests on several rounds. A rejected line is then taken out by a further commit.
func (h *history) review(rejects bool) {
	h.w.Reviewer("rev").Will(world.Answer{})
	if !rejects {
		h.author.Review().Exits(0, 3)
		return
	}
	was, line := h.read("b.go"), "faulty("+h.word()+")"
	h.write("b.go", was+"\n"+line+"\n")
	h.author.Commit(nil, "-m", "a fault")
	h.w.Reviewer("rev").Will(world.Rejection("b.go", line))
	h.author.Review().Exits(0, 3)
	h.write("b.go", was+"\n"+h.lines("b.go"))
	h.author.Commit(nil, "-m", "its repair")
}
