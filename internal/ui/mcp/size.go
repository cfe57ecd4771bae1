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

// fit returns whole if it is within the budget, and otherwise the longest shortening of it that is.
func fit[T any](whole T, budget int, shorten func(T, limit) T) (fitted T, shortened bool) {
	fitted = whole
	for _, l := range []limit{{50, 2000}, {20, 1000}, {10, 1000}, {10, 400}, {4, 400}, {2, 200}, {1, 40}} {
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
			piece := line
			if len(piece) > budget || size(piece) > budget {
				n := budget / 8 // JSON spends up to six bytes on one.
				for range utf8.UTFMax - 1 {
					if !utf8.RuneStart(line[n]) {
						n--
					}
				}
				piece = line[:n]
			}
			cost := size(piece) - len(`""`)
			if used+cost > budget {
				pages, start, used = append(pages, text[start:end]), end, 0
			}
			end, used, line = end+len(piece), used+cost, line[len(piece):]
		}
	}
	return append(pages, text[start:])
}
