package git_test

import (
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"seconder/internal/core/patch"
	"seconder/internal/core/record"
	"seconder/internal/sys/git"
)

func changed(t *testing.T, s *git.Store, from, to string) []string {
	t.Helper()
	return record.Paths(must(s.Files(t.Context(), from, to))(t))
}

func patched(t *testing.T, text string) (paths []string) {
	t.Helper()
	for _, file := range must(patch.Split(text))(t) {
		paths = append(paths, file.Path)
	}
	return paths
}

func TestFilesAndPatchAgreeOnEveryKindOfChange(t *testing.T) {
	eachFormat(t, func(t *testing.T, c clone) {
		ctx := t.Context()
		base := c.commit("base", "edited", "1\n", "gone/deep/a", "a\n", "mode", "m\n", "link", "l\n", "swap", "file\n", "swap.txt", "1\n", "same", "s\n")
		c.git("rm", "-rq", "gone", "link", "swap")
		succeeds(t, os.Chmod(c.path("mode"), 0o755))
		succeeds(t, os.Symlink("same", c.path("link")))
		succeeds(t, os.Mkdir(c.path("module"), 0o755))
		c.git("update-index", "--add", "--cacheinfo", "160000,"+base+",module")
		head := c.commit("change", "edited", "2\n", "empty", "", "binary", "\x00\x01", "swap/in", "file\n", "swap.txt", "2\n",
			".gitmodules", "[submodule \"module\"]\npath = module\nurl = ./module\nignore = all\n")

		s, from, to := c.store(), c.tree(base), c.tree(head)
		var got []string
		for _, f := range must(s.Files(ctx, from, to))(t) {
			got = append(got, fmt.Sprintf("%s %s>%s", f.Path, f.Old.Mode, f.New.Mode))
		}
		equal(t, "files", got, []string{".gitmodules >100644", "binary >100644", "edited 100644>100644", "empty >100644",
			"gone/deep/a 100644>", "link 100644>120000", "mode 100644>100755", "module >160000", "swap 100644>",
			"swap.txt 100644>100644", "swap/in >100644"})
		equal(t, "the patch's files", patched(t, must(s.Patch(ctx, from, to))(t)), changed(t, s, from, to))

		ids := map[string]bool{}
		for _, path := range changed(t, s, from, to) {
			text := must(s.PatchOf(ctx, from, to, path))(t)
			equal(t, "the patch of one path", patched(t, text), []string{path})
			ids[must(s.PatchID(ctx, text)())(t)] = true
		}
		equal(t, "different patch ids", len(ids), len(got))

		c.git("read-tree", base)
		c.feed(must(s.BinaryPatch(ctx, from, to))(t), "apply", "--cached")
		equal(t, "the tree after git apply", c.git("write-tree"), to)
	})
}

func TestOddFileNames(t *testing.T) {
	c, ctx := newClone(t), t.Context()
	names := []string{"--all", ":(glob)x", "*", " space ", "a b/c b/d", `"quoted"`, `back\slash`, "tab\t", "two\nlines", "return\r", "日本語", "\x1b[2J"}
	if runtime.GOOS == "linux" {
		names = append(names, "latin\xe9")
	}
	slices.Sort(names)
	base := c.commit("base")
	var commits []string
	for i, name := range names {
		commits = append(commits, c.commit(fmt.Sprint(i), name, "text\n"))
	}
	s, from, to := c.store(), c.tree(base), c.tree("HEAD")
	head := commits[len(commits)-1]
	equal(t, "files", changed(t, s, from, to), names)
	equal(t, "the patch's files", patched(t, must(s.Patch(ctx, from, to))(t)), names)
	for i, name := range names {
		equal(t, "one path", patched(t, must(s.PatchOf(ctx, from, to, name))(t)), []string{name})
		equal(t, "the history of "+name, subjects(must(s.Touching(ctx, head, []string{name}, base))(t)), fmt.Sprint(i))
		equal(t, "the recent history of "+name, subjects(must(s.Recent(ctx, head, []string{name}, 5, 50))(t)), fmt.Sprint(i))
	}
}

func TestNoSettingChangesThePatch(t *testing.T) {
	c, ctx := newClone(t), t.Context()
	base := c.commit("base", "é.py", "def a():\n\n    1\n    2\n    3\n    4\n    5\n", "moved", "same\n")
	c.git("mv", "moved", "there")
	head := c.commit("change", "é.py", "def a():\n\n    1\n    changed\n    3\n    4\n    5\n", ".gitattributes", "* -diff\n")
	read := func() []string {
		s := c.store()
		text := must(s.Patch(ctx, c.tree(base), c.tree(head)))(t)
		return []string{text, must(s.PatchID(ctx, text)())(t)}
	}
	want := read()
	if !strings.Contains(want[0], "\n+    changed\n") {
		t.Fatalf("the change's own attributes hid it:\n%s", want[0])
	}
	equal(t, "git's own id", want[1], strings.Fields(c.feed(want[0], "patch-id", "--verbatim"))[0])

	settings := "[diff]\nnoprefix\ncontext = 0\nrenames\nsuppressBlankEmpty\nexternal = false\n[diff \"default\"]\nbinary\n" +
		"[color]\nui = always\n[core]\nquotePath = false\nabbrev = 5\nuseReplaceRefs\nbigFileThreshold = 1\n"
	home := clone{t, os.Getenv("HOME")}
	home.write(".gitconfig", settings, ".config/git/attributes", "* binary\n")
	c.git("config", "include.path", home.path(".gitconfig"))
	c.write(".git/info/attributes", "* binary\n")
	c.git("replace", c.git("rev-parse", "HEAD:é.py"), c.git("rev-parse", "HEAD:there"))
	for name, value := range map[string]string{"GIT_DIFF_OPTS": "-u1", "GIT_EXTERNAL_DIFF": "false", "COLUMNS": "20",
		"GIT_CONFIG_PARAMETERS": "'core.quotePath=false'", "GIT_ATTR_SOURCE": head, "LANGUAGE": "de"} {
		t.Setenv(name, value)
	}
	equal(t, "patch and id", read(), want)
}

func TestPatchIDSeesIndentation(t *testing.T) {
	c, ctx := newClone(t), t.Context()
	base := c.commit("base", "a.py", "if ok:\n    log()\n")
	inside := c.commit("inside", "a.py", "if ok:\n    log()\n    pay()\n")
	outside := c.commit("outside", "a.py", "if ok:\n    log()\npay()\n")
	s := c.store()
	id := func(to string) string { return must(s.PatchID(ctx, must(s.Patch(ctx, base, to))(t))())(t) }
	if id(inside) == id(outside) {
		t.Error("a dedented line kept the patch id")
	}
	equal(t, "the id of no change", id(base), "")
	_, err := s.Patch(ctx, base, strings.Repeat("1", 40))
	failsWith(t, err, "git diff-tree")
}

func TestLimits(t *testing.T) {
	c, ctx := newClone(t), t.Context()
	s := c.store()
	treeOf := func(count int, content string) string {
		blob := c.feed(content, "hash-object", "-w", "--stdin")
		var list strings.Builder
		for i := range count {
			fmt.Fprintf(&list, "100644 blob %s\t%d\n", blob, i)
		}
		return c.feed(list.String(), "mktree")
	}
	equal(t, "files at the limit", len(changed(t, s, s.EmptyTree(), treeOf(git.MaxFiles, "a"))), git.MaxFiles)
	_, tooMany := s.Files(ctx, s.EmptyTree(), treeOf(git.MaxFiles+1, "a"))
	_, tooLong := s.Patch(ctx, s.EmptyTree(), treeOf(65, strings.Repeat("x", 1<<20)))
	for want, err := range map[string]error{"20,000 files": tooMany, "64 MiB": tooLong} {
		limit, _ := errors.AsType[*git.LimitError](err)
		if limit == nil || !strings.Contains(limit.Error(), want) {
			t.Errorf("got %v, want the limit of %s", err, want)
		}
	}
}

func TestTreesThatGitWouldNotWrite(t *testing.T) {
	c := newClone(t)
	c.commit("base", "a", "a\n")
	s, plain := c.store(), c.tree("HEAD")
	raw := func(revision string) string { return string(must(hex.DecodeString(c.git("rev-parse", revision)))(t)) }
	blob := raw("HEAD:a")
	literally := func(content string) string {
		return c.feed(content, "hash-object", "-w", "-t", "tree", "--literally", "--stdin")
	}
	for _, mode := range []string{"100664", "100600", "0100644"} {
		equal(t, "changed by the mode "+mode, changed(t, s, plain, literally(mode+" a\x00"+blob)), []string{})
	}
	for _, mode := range []string{"040000", "40755"} {
		equal(t, "in a folder of mode "+mode, changed(t, s, s.EmptyTree(), literally(mode+" lib\x00"+raw(plain))), []string{"lib/a"})
	}
	for _, content := range []string{"100644 a\x00" + blob + "100755 a\x00" + blob, "100644 a/b\x00" + blob, "100644 a\x00short", "mode a\x00" + blob} {
		_, err := s.Files(t.Context(), plain, literally(content))
		failsWith(t, err, "malformed")
	}
}
