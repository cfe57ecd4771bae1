package git_test

import (
	"strings"
	"testing"
)

func TestOneProcessGivesTheSamePatches(t *testing.T) {
	eachFormat(t, func(t *testing.T, c clone) {
		ctx, plain, many := t.Context(), c.store(), c.store()
		trees := []string{plain.EmptyTree(), c.tree(c.commit("dots", "a", ".\n\n.\n", ".\n", "x")), c.tree(c.commit("binary", "a", ".\n.", "b", "\x00"))}
		succeeds(t, many.ExpectPatches(ctx))
		for _, from := range trees {
			for _, to := range trees {
				equal(t, "patch", must(many.Patch(ctx, from, to))(t), must(plain.Patch(ctx, from, to))(t))
			}
		}
		_, err := many.Patch(ctx, trees[1], strings.Repeat("1", len(trees[1])))
		failsWith(t, err, "git fsck")
	})
}
