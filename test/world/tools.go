package world

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// binaryVar names a built seconder to test, in place of one built from this checkout.
const binaryVar = "SECONDER_TEST_BINARY"

// tools returns the folder that stands in for PATH, and fills it on first use.
var tools = sync.OnceValues(func() (string, error) {
	scratch := os.Getenv(scratchVar)
	if scratch == "" {
		return "", errors.New("this package's TestMain must call world.Main")
	}
	dir, err := os.MkdirTemp(scratch, "tools-")
	if err != nil {
		return "", err
	}
	if err := build(dir); err != nil {
		return "", err
	}
	return dir, linkSystemTools(dir)
})

func build(dir string) error {
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return fmt.Errorf("find the module's folder: %w", err)
	}
	root := strings.TrimSpace(string(module))
	// go test reuses a result until a folder that the test read changes. It cannot see what go build reads.
	for _, sources := range []string{"go.mod", "cmd", "internal", "test/world"} {
		_, _ = os.Stat(filepath.Join(root, sources))
		_ = filepath.WalkDir(filepath.Join(root, sources), func(string, fs.DirEntry, error) error { return nil })
	}

	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", dir+"/", "./test/world/scripted/reviewer")
	cmd.Dir = root
	if given := os.Getenv(binaryVar); given == "" {
		cmd.Args = append(cmd.Args, "./cmd/seconder")
	} else if _, err := os.Stat(given); err != nil || !filepath.IsAbs(given) {
		return fmt.Errorf("%s must be the absolute path of a built seconder, not %q", binaryVar, given)
	} else if err := os.Symlink(given, filepath.Join(dir, "seconder")); err != nil {
		return err
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
}

// linkSystemTools offers git and the system's programs, but no agent CLI: seconder would launch it.
func linkSystemTools(dir string) error {
	git, err := exec.LookPath("git")
	if err != nil {
		return err
	}
	usr, _ := filepath.Glob("/usr/bin/*")
	bin, _ := filepath.Glob("/bin/*")
	for _, program := range slices.Concat([]string{git}, usr, bin) {
		name := filepath.Base(program)
		if IsAgent(name) {
			continue
		}
		if err := os.Symlink(program, filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// removeAll also removes folders that a test or a frozen checkout made read-only.
func removeAll(dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
