package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const top = "../../"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestCommittedFilesAreCurrent(t *testing.T) {
	for path, want := range must(committed(os.DirFS(top))) {
		if got, _ := os.ReadFile(top + path); !bytes.Equal(got, want) {
			t.Errorf("%s is out of date; run: go run ./packaging/generate", path)
		}
	}
}

func TestManPagesAndCompletions(t *testing.T) {
	dir := t.TempDir()
	if err := writeShipped(dir, "v1.2.3"); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"man/seconder.1":            "seconder v1.2.3",
		"man/seconder-policy-set.1": "'*.sql, billing/'",
		"man/seconder-review.1":     "--no-wait",
		"man/seconder-dispose.1":    "(--defect ID | --wrong REASON)",
		"completions/seconder.bash": "__start_seconder",
		"completions/_seconder":     "#compdef seconder",
		"completions/seconder.fish": "complete -c seconder",
	} {
		if got := string(must(os.ReadFile(filepath.Join(dir, path)))); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", path, want, got)
		}
	}
	if hidden := must(filepath.Glob(dir + "/man/*hook*")); hidden != nil {
		t.Errorf("hidden commands have pages: %v", hidden)
	}
}
