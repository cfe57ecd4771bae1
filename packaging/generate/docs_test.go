package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fencedCode = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode = regexp.MustCompile("`[^`\n]*`")
	link       = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug  = regexp.MustCompile(`[^\pL\pN_ -]`)
	variable   = regexp.MustCompile(`\bSECONDER_[A-Z][A-Z0-9_]*`)
)

func read(file string) string { return string(must(os.ReadFile(top + file))) }

// filesIn lists the files at every depth of one of the repository's folders, without test data.
func filesIn(t *testing.T, folder string) []string {
	t.Helper()
	var files []string
	err := fs.WalkDir(os.DirFS(top), folder, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == "testdata" {
			return fs.SkipDir
		}
		if !entry.IsDir() {
			files = append(files, file)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// pages lists the manual.
func pages(t *testing.T) []string {
	t.Helper()
	docs := slices.DeleteFunc(filesIn(t, "docs"), func(file string) bool { return path.Ext(file) != ".md" })
	return append(docs, "README.md", "CHANGELOG.md")
}

// destination is where a link leads. Its file is a path from the top of the repository.
type destination struct{ file, anchor string }

func relativeLinks(page string) []destination {
	prose := fencedCode.ReplaceAllString(read(page), "")
	prose = inlineCode.ReplaceAllString(prose, "")
	var found []destination
	for _, match := range link.FindAllStringSubmatch(prose, -1) {
		if strings.Contains(match[1], "://") {
			continue
		}
		file, anchor, _ := strings.Cut(match[1], "#")
		if file == "" {
			file = path.Base(page)
		}
		found = append(found, destination{file: path.Join(path.Dir(page), file), anchor: anchor})
	}
	return found
}

// anchors names a page's headings as GitHub does, which numbers those that repeat.
func anchors(page string) []string {
	var names []string
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(fencedCode.ReplaceAllString(read(page), ""), -1) {
		slug := notInSlug.ReplaceAllString(strings.ToLower(match[1]), "")
		slug = strings.ReplaceAll(slug, " ", "-")
		name := slug
		if seen[slug] > 0 {
			name = fmt.Sprintf("%s-%d", slug, seen[slug])
		}
		seen[slug]++
		names = append(names, name)
	}
	return names
}

func TestEveryLinkResolves(t *testing.T) {
	for _, page := range pages(t) {
		for _, to := range relativeLinks(page) {
			if _, err := os.Stat(top + to.file); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, to.file)
				continue
			}
			if to.anchor != "" && !slices.Contains(anchors(to.file), to.anchor) {
				t.Errorf("%s links to #%s in %s, which has no such heading", page, to.anchor, to.file)
			}
		}
	}
}

func TestTheReadmeLinksToEveryPage(t *testing.T) {
	linked := map[string]bool{"README.md": true}
	for _, to := range relativeLinks("README.md") {
		linked[to.file] = true
	}
	for _, page := range pages(t) {
		if !linked[page] {
			t.Errorf("the index in README.md lacks %s", page)
		}
	}
}

func TestTheEnvironmentPageHasEveryVariable(t *testing.T) {
	const page = "docs/reference/environment.md"
	documented := variable.FindAllString(read(page), -1)
	used := map[string]bool{}
	for _, file := range slices.Concat(filesIn(t, "cmd"), filesIn(t, "internal"), []string{"packaging/seconder.service"}) {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		for _, name := range variable.FindAllString(read(file), -1) {
			used[name] = true
			// test/README.md has the variables that only tests read.
			if !slices.Contains(documented, name) && !strings.HasPrefix(name, "SECONDER_TEST_") {
				t.Errorf("%s uses %s, which %s lacks", file, name, page)
			}
		}
	}
	for _, name := range documented {
		if !used[name] {
			t.Errorf("%s has %s, which nothing uses", page, name)
		}
	}
}

func TestEveryKeyHasADescription(t *testing.T) {
	for _, kind := range []string{"policy", "config"} {
		schema := schemaOf(kind)
		for _, k := range keysUnder(schema, schema, "") {
			if k.description == "" {
				t.Errorf("the %s key %s has no description", kind, k.name)
			}
		}
	}
}
