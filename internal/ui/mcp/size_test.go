package mcp

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestPagesFitAndLoseNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("aaaa<\"\x01é語😀\n")), 0, 2000, -1).Draw(t, "text") + strings.Repeat("<😀", rapid.IntRange(0, 200).Draw(t, "tail"))
		budget := rapid.IntRange(40, 400).Draw(t, "budget")
		pages := paginate(text, budget)
		if strings.Join(pages, "") != text {
			t.Fatalf("the pages are %q", pages)
		}
		for _, page := range pages {
			if size(page)-len(`""`) > budget || !utf8.ValidString(page) || (page == "" && text != "") {
				t.Fatalf("%q is no page", page)
			}
		}
	})
}
