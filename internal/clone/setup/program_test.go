package setup

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestThePathThatOutlastsAnUpgrade(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	layout := exec.Command("sh", "-ec", `mkdir -p tool/1 tool/2 tool/shims other/shims bin stale
		for dir in tool/1 tool/2 tool/shims other/shims; do echo '#!/bin/sh' >$dir/seconder; chmod +x $dir/seconder; done
		ln -s 1 tool/current; ln -s ../tool/1/seconder bin/; ln -s ../tool/2/seconder stale/`)
	layout.Dir, layout.Stderr = root, os.Stderr
	if err := layout.Run(); err != nil {
		t.Fatal(err)
	}
	in := func(dir string) string { return filepath.Join(root, dir, "seconder") }
	for dir, want := range map[string]string{
		"bin": "bin", "tool/current": "tool/current", "tool/shims": "tool/shims", "stale": "tool/1", "other/shims": "tool/1", "missing": "tool/1",
	} {
		// A manager may put the release's own folder first on PATH.
		if got := lasting(in("tool/1"), []string{in("tool/1"), in(dir)}); got != in(want) {
			t.Errorf("with %s on PATH got %s, want %s", dir, got, in(want))
		}
	}
}
