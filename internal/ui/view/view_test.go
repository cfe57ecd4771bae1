package view_test

import (
	"slices"
	"testing"

	"seconder/internal/ui/view"
)

func TestWrapKeepsAPathWhole(t *testing.T) {
	const text = "put it in /my-shop/.git/hooks/pre-receive on 2026-12-29"
	for width, want := range map[int][]string{
		0:  {text},
		13: {"put it in", "/my-shop/.git/hooks/pre-receive", "on 2026-12-29"},
		41: {"put it in /my-shop/.git/hooks/pre-receive", "on 2026-12-29"},
	} {
		if got := view.Wrap(text, width); !slices.Equal(got, want) {
			t.Errorf("width %d: got %q", width, got)
		}
	}
}
