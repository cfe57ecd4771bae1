// Package speed holds the benchmarks behind docs/figures.md.
package speed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"seconder/test/fill"
	"seconder/test/world"
)

func TestMain(m *testing.M) { world.Main(m) }

// program is seconder, built as the README says.
type program struct {
	// linked is the linker's own file. Linux caches that in large blocks, and counts each as resident once a byte of it is read.
	linked string
	// installed is a copy, as a package makes one. The worlds run it.
	installed string
}

func install(b *testing.B) program {
	p := program{filepath.Join(b.TempDir(), "seconder"), filepath.Join(b.TempDir(), "seconder")}
	build := exec.Command("sh", "-c", `CGO_ENABLED=0 go build -buildvcs=false -ldflags=-s -o "$0" ../../cmd/seconder && cp "$0" "$1"`, p.linked, p.installed)
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	b.Setenv("SECONDER_TEST_BINARY", p.installed)
	return p
}

// scene is a clone in which one change is made again and again, each time with new lines.
type scene struct {
	b      *testing.B
	w      *world.World
	author *world.Actor
	// paths are the files that the change edits.
	paths []string
	edits int
}

// spread returns the paths of count files, from all over the large repository.
func spread(count int) (paths []string) {
	for i := range count {
		paths = append(paths, fill.Path((2*i+1)*fill.Files/count/2))
	}
	return paths
}

// small returns a repository with nothing but the change's files.
func small(b *testing.B, paths []string) *scene {
	files := world.Files{}
	for _, path := range paths {
		for line := range 24 {
			files[path] += fmt.Sprintf("\ttotal%d = rate(order, %q)\n", line, path)
		}
	}
	w := world.New(b)
	return &scene{b: b, w: w, author: w.Start(world.Options{Files: files, Policy: "gate: {commit: false}\n"}), paths: paths}
}

// large returns a repository of 12,000 files, with a commit on main for about two in three reviews.
func large(b *testing.B, past fill.Options) *scene {
	w := world.New(b)
	s := &scene{b: b, w: w, author: w.Start(world.Options{Policy: "gate: {commit: false}\n"}), paths: spread(10)}
	filled := fill.Clone(b, w, past)
	s.author.Git("reset", "-q", "--hard", "origin/main")
	b.Logf("%d files, %s commits, %d reviews, %d open threads", fill.Files, s.author.Git("rev-list", "--count", "HEAD"), filled.Reviews, len(filled.Open))
	return s
}

// rewrite replaces one line in each of the files, and stages that.
func (s *scene) rewrite(line int, paths ...string) {
	s.edits++
	for _, path := range paths {
		text, err := os.ReadFile(filepath.Join(s.w.Repo, path))
		if err != nil {
			s.b.Fatal(err)
		}
		lines := strings.Split(string(text), "\n")
		lines[line] = fmt.Sprintf("\tfee%d = rate(order, %q)", s.edits, path)
		s.w.Write(s.w.Repo, world.Files{path: strings.Join(lines, "\n")})
	}
	s.author.Git(append([]string{"add", "--"}, paths...)...)
}

// stage begins a new change on a new branch.
func (s *scene) stage() {
	s.author.Git("switch", "-q", "--no-track", "-c", fmt.Sprint("work-", s.edits), "origin/main")
	s.rewrite(20, s.paths...)
}

func (s *scene) commit() {
	s.stage()
	s.author.Git("commit", "-qm", "Charge a fee")
}

// rebase moves main by an edit to one of the change's own files, so that only a replay can tell that the change is the same.
func (s *scene) rebase() {
	branch := s.author.Git("branch", "--show-current")
	s.author.Git("switch", "-q", "--detach", "origin/main")
	s.rewrite(2, s.paths[0])
	s.author.Git("commit", "-qm", "Round the rate")
	s.land()
	s.author.Git("rebase", "-q", "origin/main", branch)
}

// land moves main to the change, as a push would.
func (s *scene) land() { s.author.Git("update-ref", "refs/remotes/origin/main", "HEAD") }
