package review

import (
	"maps"
	"slices"
	"strings"

	"seconder/internal/core/record"
)

// Mask stands in a prompt or a reply where a secret was. It is safe inside a JSON string.
const Mask = "[secret redacted]"

// Background returns the request's words that come neither from the change nor from a file's patch.
func (r Request) Background() string {
	texts := []string{r.Guide, r.Rubric}
	for _, commit := range r.History {
		texts = append(texts, commit.Subject)
	}
	r.rewriteEarlier(func(text string) string {
		texts = append(texts, text)
		return text
	})
	return strings.Join(texts, "\n")
}

// Redacted returns the request with each of its texts passed through mask.
func (r Request) Redacted(mask func(string) string) Request {
	_ = r.rewrite(func(text *string) error { // The edit never fails.
		*text = mask(*text)
		return nil
	})
	r.rewriteEarlier(mask)
	return r
}

// rewriteEarlier edits what was said in earlier rounds. It copies first, as the caller shares that.
func (r *Request) rewriteEarlier(edit func(string) string) {
	r.Earlier = slices.Clone(r.Earlier)
	r.Defects = maps.Clone(r.Defects)
	for i := range r.Earlier {
		f := &r.Earlier[i]
		f.Quote = edit(f.Quote)
		f.Problem = edit(f.Problem)
		f.Require = edit(f.Require)
		f.How = edit(f.How)
		if f.Disposal != nil {
			f.Disposal = new(*f.Disposal)
			f.Disposal.Wrong = edit(f.Disposal.Wrong)
			f.Disposal.Title = edit(f.Disposal.Title)
		}
	}
	for id, text := range r.Defects {
		r.Defects[id] = edit(text)
	}
}

// locateMasked looks for the longest stretch of a quote that has no mask, since the real text has none.
// That stretch becomes the quote, so that it is found again without anyone knowing the secret.
func locateMasked(f record.Finding, s *Sources) (record.Finding, bool) {
	if !strings.Contains(f.Quote, Mask) {
		return f, false
	}
	f.Quote = slices.MaxFunc(strings.Split(f.Quote, Mask), func(a, b string) int {
		return len(strings.TrimSpace(a)) - len(strings.TrimSpace(b))
	})
	return Ground(f, s)
}
