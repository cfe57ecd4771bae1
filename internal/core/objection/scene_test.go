package objection_test

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"seconder/internal/core/objection"
	"seconder/internal/core/patch"
	"seconder/internal/core/record"
)

// tree is files by their paths.
type tree map[string]string

func (t tree) Read(path string) string { return t[path] }

func (t tree) Has(path string) bool {
	_, ok := t[path]
	return ok
}

func (t tree) Nearby([]string) iter.Seq[string] { return maps.Values(t) }

// step edits a tree.
type step func(tree)

func (t tree) with(steps ...step) tree {
	next := maps.Clone(t)
	for _, do := range steps {
		do(next)
	}
	return next
}

func write(path, content string) step { return func(t tree) { t[path] = content } }

func remove(path string) step { return func(t tree) { delete(t, path) } }

func move(from, to string) step {
	return func(t tree) {
		t[to] = t[from]
		delete(t, from)
	}
}

func replace(path, was, now string) step {
	return func(t tree) {
		if !strings.Contains(t[path], was) {
			panic(fmt.Sprintf("%s has no %q", path, was))
		}
		t[path] = strings.Replace(t[path], was, now, 1)
	}
}

// after adds lines after the first line that ends with some text.
func after(path, line, lines string) step { return replace(path, line+"\n", line+"\n"+lines) }

// patchOf writes the patch between two trees as git would. A file with a NUL is binary.
func patchOf(from, to tree) []patch.File {
	var files []patch.File
	paths := slices.Concat(slices.Collect(maps.Keys(from)), slices.Collect(maps.Keys(to)))
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		f := patch.File{Path: path, Text: fmt.Sprintf("diff --git a/%s b/%[1]s\n", path), Binary: strings.Contains(from[path]+to[path], "\x00")}
		switch {
		case !from.Has(path):
			f.Text += "new file mode 100644\n"
		case !to.Has(path):
			f.Text += "deleted file mode 100644\n"
		case from[path] == to[path]:
			continue
		}
		f.Text += fmt.Sprintf("index %.20x..%.20x\n", sha256.Sum256([]byte(from[path])), sha256.Sum256([]byte(to[path])))
		if !f.Binary {
			_, hunks, _ := strings.Cut(string(diff.Diff("a", []byte(from[path]), "b", []byte(to[path]))), "\n")
			f.Text += hunks
		}
		files = append(files, f)
	}
	return files
}

func editsOf(from tree, steps ...step) record.Edits {
	return objection.Compare(objection.Fingerprint(patchOf(from, from.with(steps...)), nil), maps.Values(from))
}

const errorCheck = "\tif err != nil {\n\t\treturn err\n\t}\n"

func function(name string) string {
	return fmt.Sprintf("\nfunc %s(user User) error {\n\tprepare%[1]s(user)\n\tvalidate%[1]s(user)\n\tstore%[1]s(user)\n\tnotify%[1]s(user)\n"+
		"\taudit%[1]s(user)\n\tcount%[1]s(user)\n\tfinish%[1]s(user)\n\treturn nil\n}\n", name)
}

// shop is the target of every scene.
var shop = tree{
	"pay.go":    "package shop\n\nimport (\n\t\"fmt\"\n)\n" + function("Pay") + function("Refund"),
	"ship.go":   "package shop\n" + function("Ship") + "\nfunc reset() {\n\tcache.FlushAll(force)\n}\n",
	"auth.go":   "package shop\n\nfunc isAdmin() bool {\n\treturn false\n}\n" + function("Login") + "\nfunc isGuest() bool {\n\treturn false\n}\n",
	"auth.conf": "session_hours = 1\n",
	"logo.png":  "\x00logo",
}

var (
	claude  = record.Caller{Kind: record.CallerAgent, Agent: "claude", Session: "one"}
	codex   = record.Caller{Kind: record.CallerAgent, Agent: "codex", Session: "two"}
	process = record.Caller{Kind: record.CallerProcess, User: "git"}

	// first is where every objection comes from.
	first      = objection.Origin{Branch: "refs/heads/work", Issue: "PAY-1", Authors: []record.Caller{claude, process}}
	stranger   = objection.Origin{Branch: "refs/heads/other", Authors: []record.Caller{codex}}
	sameAuthor = objection.Origin{Authors: []record.Caller{claude}}
	sameBranch = objection.Origin{Branch: "refs/heads/work", Authors: []record.Caller{codex}}
	sameName   = objection.Origin{Owner: "another clone", Branch: "refs/heads/work", Authors: []record.Caller{codex}}
	sameIssue  = objection.Origin{Issue: "PAY-1", Authors: []record.Caller{codex}}
)

func changeOn(target tree, by objection.Origin, steps ...step) *objection.Change {
	c := objection.NewChange(patchOf(target, target.with(steps...)), nil, target)
	c.Origins = []objection.Origin{by}
	return c
}

// gist names a tie's strongest bond.
func gist(tie objection.Tie) string {
	for kind, name := range []string{"contains", "reworks", "same issue"} {
		if len(tie.Only(objection.Kind(kind))) > 0 {
			return name
		}
	}
	return "nothing"
}
