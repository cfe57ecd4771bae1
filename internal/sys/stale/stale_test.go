package stale_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"seconder/internal/sys/stale"
)

func TestOnlyOldEntriesGo(t *testing.T) {
	dir, then := t.TempDir(), time.Now().Add(-2*time.Hour)
	file, folder := filepath.Join(dir, "file"), filepath.Join(dir, "folder")
	err := errors.Join(os.WriteFile(file, nil, 0o600), os.MkdirAll(filepath.Join(folder, "inside"), 0o700),
		os.Chtimes(file, then, then), os.Chtimes(folder, then, then), os.WriteFile(filepath.Join(dir, "new"), nil, 0o600))
	if err != nil {
		t.Fatal(err)
	}
	stale.Remove(dir, time.Hour)
	if left, err := os.ReadDir(dir); err != nil || len(left) != 1 || left[0].Name() != "new" {
		t.Errorf("left %v, %v", left, err)
	}
}
