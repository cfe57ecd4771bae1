package mcp

import (
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"seconder/internal/ui/view"
)

// Clients cut a long result short, or put it in a file, and the model may not notice. These are bytes of JSON.
const (
	resultBudget = 15_000
	pageBudget   = 12_000
)

// limit is how many items of a list, and how many bytes of a text, a result keeps.
type limit struct{ items, bytes int }

func size(value any) int {
	text, _ := json.Marshal(value) // The SDK reports a result that does not encode.
	return len(text)
}

// limits are tried in order, from the most generous.
var limits = []limit{
	{items: 50, bytes: 2000},
	{items: 20, bytes: 1000},
	{items: 10, bytes: 1000},
	{items: 10, bytes: 400},
	{items: 4, bytes: 400},
	{items: 2, bytes: 200},
	{items: 1, bytes: 40},
}

// fit returns whole if it is within the budget, and otherwise the longest shortening of it that is.
func fit[T any](whole T, budget int, shorten func(T, limit) T) (fitted T, shortened bool) {
	fitted = whole
	for _, l := range limits {
		if size(fitted) <= budget {
			break
		}
		fitted, shortened = shorten(whole, l), true
	}
	return fitted, shortened
}

// fitError keeps an error that repeats a long input within the budget.
func fitError(err error) error { return errors.New(view.Clip(err.Error(), resultBudget/4)) }

func (l limit) cut(texts ...*string) {
	for _, s := range texts {
		*s = view.Clip(*s, l.bytes)
	}
}

// earliest and latest return a copy, which is never nil.
func earliest[T any](all []T, n int) []T { return append([]T{}, all[:min(n, len(all))]...) }
func latest[T any](all []T, n int) []T   { return append([]T{}, all[max(len(all)-n, 0):]...) }

// paginate cuts text into pages that join up to all of it. A page ends with a line, unless that is longer than a page.
func paginate(text string, budget int) (pages []string) {
	start, end, used := 0, 0, 0
	for line := range strings.Lines(text) {
		for line != "" {
			piece := firstPiece(line, budget)
			cost := size(piece) - len(`""`)
			if used+cost > budget {
				pages = append(pages, text[start:end])
				start, used = end, 0
			}
			end += len(piece)
			used += cost
			line = line[len(piece):]
		}
	}
	return append(pages, text[start:])
}

// firstPiece returns the line if it fits on a page, and otherwise a start of it that fits and splits no character.
func firstPiece(line string, budget int) string {
	if len(line) <= budget && size(line) <= budget {
		return line
	}
	n := budget / 8 // JSON spends up to six bytes on one.
	for range utf8.UTFMax - 1 {
		if !utf8.RuneStart(line[n]) {
			n--
		}
	}
	return line[:n]
}
