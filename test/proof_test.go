package test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheProofNamesTestsThatExist(t *testing.T) {
	root, exists := os.DirFS(".."), map[string]bool{}
	declaration := regexp.MustCompile(`(?m)^func (\w+)\(\w+ \*testing\.[TFB]\)`)
	err := fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == ".git" && entry.IsDir():
			return fs.SkipDir
		case strings.HasSuffix(path, "_test.go"):
			source, err := fs.ReadFile(root, path)
			for _, match := range declaration.FindAllSubmatch(source, -1) {
				exists[string(match[1])] = true
			}
			return err
		}
		exists[entry.Name()] = true
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	page, err := fs.ReadFile(root, "docs/proof.md")
	if err != nil {
		t.Fatal(err)
	}
	names := regexp.MustCompile("`((?:Test|Fuzz|Benchmark)[A-Z]\\w*|\\w+\\.txtar)[`/]").FindAllSubmatch(page, -1)
	if len(names) == 0 {
		t.Fatal("docs/proof.md names no test")
	}
	for _, name := range names {
		if !exists[string(name[1])] {
			t.Errorf("docs/proof.md names %s, which does not exist", name[1])
		}
	}
}
